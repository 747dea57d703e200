//! What a file names: the paths that it uses, and the methods of `Env` that it defines and calls.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

pub type Path = Vec<String>;

#[derive(Default)]
pub struct Source {
    /// The file's own module, as in `["kernel", "run"]`. It is empty for `lib.rs`.
    pub module: Path,
    /// Every path into its own crate, from the crate's root.
    pub paths: Vec<Path>,
    /// What each `pub use` is called, from the crate's root, and what it stands for.
    pub exports: Vec<(Path, Path)>,
    /// The name of each method that it gives `Env`, and whether that is public.
    pub methods: Vec<(String, bool)>,
    /// The methods that it calls on an `Env`.
    pub calls: Vec<String>,
    /// The names that follow `fn` inside its macro calls.
    pub listed: Vec<String>,
    pub private_modules: Vec<String>,
    inline_modules: Path,
    is_in_env: bool,
}

impl Source {
    /// `file` is the path below `src`.
    pub fn parse(file: &str, text: &str) -> Self {
        let parts = file.trim_end_matches(".rs").split(['/', '\\']);
        let parts = parts.filter(|it| !["mod", "lib"].contains(it));
        let mut source = Self {
            module: parts.map(String::from).collect(),
            ..Self::default()
        };
        source.visit_file(&syn::parse_file(text).unwrap());
        source
    }

    fn here(&self) -> Path {
        [&self.module[..], &self.inline_modules].concat()
    }

    fn note_path(&mut self, path: &[String]) {
        let ups = path.iter().take_while(|it| *it == "super").count();
        let here = self.here();
        if path.first().is_some_and(|it| it == "crate") {
            self.paths.push(path[1..].to_vec());
        } else if ups > 0 {
            let ancestor = &here[..here.len() - ups];
            self.paths.push([ancestor, &path[ups..]].concat());
        }
    }

    /// A macro's arguments need not parse, so they are searched token by token.
    fn search(&mut self, tokens: TokenStream) {
        let mut words = Vec::new();
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.search(group.stream()),
                other => words.push(other.to_string()),
            }
        }
        for (at, word) in words.iter().enumerate() {
            match (word.as_str(), &words[at + 1..]) {
                ("crate", rest) => {
                    let steps = rest.chunks_exact(3).take_while(|it| it[..2] == [":", ":"]);
                    self.paths.push(steps.map(|it| it[2].clone()).collect());
                }
                ("env", [dot, name, ..]) if dot == "." => self.calls.push(name.clone()),
                ("fn", [name, ..]) => self.listed.push(name.clone()),
                _ => {}
            }
        }
    }
}

/// Each path that a `use` spells out, with the name that it is given.
fn flatten(tree: &syn::UseTree, stem: &[String]) -> Vec<(Path, String)> {
    let with = |ident: &syn::Ident| [stem, &[ident.to_string()]].concat();
    match tree {
        syn::UseTree::Path(it) => flatten(&it.tree, &with(&it.ident)),
        syn::UseTree::Name(it) => vec![(with(&it.ident), it.ident.to_string())],
        syn::UseTree::Rename(it) => vec![(with(&it.ident), it.rename.to_string())],
        syn::UseTree::Glob(_) => vec![(stem.to_vec(), "*".into())],
        syn::UseTree::Group(it) => it.items.iter().flat_map(|it| flatten(it, stem)).collect(),
    }
}

impl Visit<'_> for Source {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !matches!(item.vis, syn::Visibility::Public(_)) {
            self.private_modules.push(item.ident.to_string());
        }
        // Unit tests may set up their subject with anything.
        if item.ident != "tests" {
            self.inline_modules.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.inline_modules.pop();
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        for (path, name) in flatten(&item.tree, &[]) {
            self.note_path(&path);
            if matches!(item.vis, syn::Visibility::Public(_)) {
                let target = path.into_iter().skip_while(|it| it == "crate").collect();
                self.exports
                    .push(([self.here(), vec![name]].concat(), target));
            }
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Path = (path.segments.iter().map(|it| it.ident.to_string())).collect();
        self.note_path(&names);
        visit::visit_path(self, path);
    }

    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        self.search(tokens.clone());
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let is_env = matches!(&*item.self_ty, syn::Type::Path(it) if it.path.is_ident("Env"));
        let was_in_env = std::mem::replace(&mut self.is_in_env, is_env && item.trait_.is_none());
        visit::visit_item_impl(self, item);
        self.is_in_env = was_in_env;
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        if self.is_in_env {
            let is_public = matches!(item.vis, syn::Visibility::Public(_));
            self.methods.push((item.sig.ident.to_string(), is_public));
        }
        visit::visit_impl_item_fn(self, item);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if let syn::Expr::Path(it) = &*call.receiver
            && (it.path.is_ident("env") || self.is_in_env && it.path.is_ident("self"))
        {
            self.calls.push(call.method.to_string());
        }
        visit::visit_expr_method_call(self, call);
    }
}
