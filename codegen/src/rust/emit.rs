//! The files of `generated/`.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;
use toolcast_manifest::Manifest;

use super::{
    Crate, Function, Item, Member, Module, Prelude, Presence, Shape,
    print::{self, docs, tokens},
};
use crate::{markdown, site::Page};

/// Lints that a catalog's own names and shapes can set off, and that its author cannot answer.
const ALLOWED_LINTS: &str = "dead_code, clippy::all, rustdoc::bare_urls";

/// Every file, by its path under `generated/`.
pub fn emit(plan: &Crate, manifest: &Manifest, pages: &[Page]) -> BTreeMap<String, String> {
    let mut modules = vec![
        ("embedded", "The manifest and the discovery documents.".to_owned(), embedded(pages)),
        ("errors", "The error codes that handlers answer with.".into(), errors(plan, manifest)),
    ];
    if !plan.shared.is_empty() {
        let items = plan.shared.iter().map(|item| self::item(item, &plan.prelude)).collect();
        modules.push(("types", "The catalog's named types.".into(), items));
    }
    for module in &plan.modules {
        let about =
            format!("{}: its trait, and the types of its inputs and results.", module.title);
        modules.push((&module.name, about, product(module, &plan.prelude)));
    }
    modules.sort_by_key(|(name, ..)| *name);

    let mut files = BTreeMap::new();
    let mut root = print::HEADER.to_owned();
    for (name, about, items) in modules {
        root += &format!(
            "\n/// {about}\n#[allow({ALLOWED_LINTS})]\n#[rustfmt::skip]\npub mod {name};\n"
        );
        files.insert(format!("{name}.rs"), print::file(items));
    }
    files.insert("mod.rs".into(), root + "\npub use embedded::catalog;\n");
    files.insert("manifest.json".into(), format!("{:#}\n", serde_json::json!(manifest)));
    files.extend(pages.iter().map(|page| (served_path(page), page.text.clone())));
    files
}

/// Flat and not hidden, so that `cargo package` keeps it.
fn served_path(page: &Page) -> String {
    format!("served/{}", page.path.trim_start_matches('.').replace('/', "-"))
}

fn embedded(pages: &[Page]) -> Vec<TokenStream> {
    let documents = pages.iter().flat_map(|page| {
        let (media_type, path) = (page.media_type, served_path(page));
        page.routes
            .iter()
            .map(move |route| quote!(rt::Document::new(#route, #media_type, include_str!(#path))))
    });
    vec![quote! {
        /// The compiled catalog, for `Server::builder`.
        pub fn catalog() -> rt::Catalog {
            let documents = [#(#documents),*];
            rt::Catalog::embedded(include_str!("manifest.json"), documents.into())
        }
    }]
}

fn errors(plan: &Crate, manifest: &Manifest) -> Vec<TokenStream> {
    let codes = || plan.error_variants.iter().map(|variant| tokens(variant)).zip(&manifest.errors);
    let variants = codes().map(|(variant, error)| {
        let doc = docs(&[markdown::escape(&error.meaning)]);
        quote!(#doc #variant)
    });
    let arms = codes().map(|(variant, error)| {
        let (code, retryable) = (&error.code, error.retryable);
        quote!(Self::#variant => (#code, #retryable))
    });
    let declaration = quote! {
        /// A code in the troubleshooting table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ErrorCode { #(#variants),* }
    };
    let constructor = quote! {
        impl ErrorCode {
            /// An error with this code. The caller sees `message`.
            pub fn error(self, message: impl Into<String>) -> rt::Error {
                let (code, retryable) = match self { #(#arms),* };
                rt::Error::new(code, message).retryable(retryable)
            }
        }
    };
    vec![declaration, constructor]
}

fn product(module: &Module, prelude: &Prelude) -> Vec<TokenStream> {
    let (name, trait_name) = (&module.product, tokens(&module.trait_name));
    let [send, sync] = ["Send", "Sync"].map(|marker| tokens(&prelude.path("marker", marker)));
    let trait_doc =
        docs(&[format!("The handlers of {}. Write each as an `async fn`.", module.title)]);
    let methods = module.functions.iter().map(|function| method(function, prelude));
    let boxed = tokens(&prelude.path("boxed", "Box"));
    // One statement each: a chain of thousands of calls would overflow a compiler's stack.
    let routes = module.functions.iter().map(|function| {
        let (key, method) = (&function.name, tokens(&function.name));
        match function.input {
            Some(_) => quote!(route(#key, |h, call, input| #boxed::pin(h.#method(call, input)))),
            None => quote!(route(#key, |h, call, _: rt::NoInput| #boxed::pin(h.#method(call)))),
        }
    });
    let mut items = vec![
        quote! {
            #trait_doc
            pub trait #trait_name: #send + #sync + 'static { #(#methods)* }
        },
        quote! {
            /// The product as `Builder::product` takes it.
            pub fn product(handlers: impl #trait_name) -> rt::Product {
                let mut routes = rt::Product::of(#name, handlers);
                #(routes = routes.#routes;)*
                routes.finish()
            }
        },
    ];
    items.extend(questions(module));
    items.extend(module.items.iter().map(|item| self::item(item, prelude)));
    items
}

fn method(function: &Function, prelude: &Prelude) -> TokenStream {
    let (doc, name, output) =
        (docs(&function.doc), tokens(&function.name), tokens(&function.output));
    let input = function.input.as_deref().map(tokens).into_iter();
    let (future, send) =
        (tokens(&prelude.path("future", "Future")), tokens(&prelude.path("marker", "Send")));
    quote! {
        #doc
        fn #name(&self, call: &rt::Call #(, input: #input)*) -> impl #future<Output = rt::Result<#output>> + #send;
    }
}

fn questions(module: &Module) -> Option<TokenStream> {
    let product = &module.product;
    let functions = module.questions.iter().map(|question| {
        let (name, answer, wire_name) =
            (tokens(&question.name), tokens(&question.answer), &question.wire_name);
        let doc = docs(std::slice::from_ref(&question.doc));
        quote! {
            #doc
            pub fn #name() -> rt::Question<#answer> { rt::Question::declared(#product, #wire_name) }
        }
    });
    (!module.questions.is_empty()).then(|| {
        quote! {
            /// The questions that handlers may pass to `Call::ask`.
            pub mod asks {
                use super::*;
                #(#functions)*
            }
        }
    })
}

fn item(item: &Item, prelude: &Prelude) -> TokenStream {
    let (doc, name) = (docs(std::slice::from_ref(&item.doc)), tokens(&item.name));
    let serde = quote!(serde::Serialize, serde::Deserialize);
    match &item.shape {
        Shape::Alias(target) => {
            let target = tokens(target);
            quote!(#doc pub type #name = #target;)
        }
        Shape::Struct(members) => {
            let fields = members.iter().map(|member| {
                let (attributes, name) = (attributes(member, prelude), tokens(&member.name));
                let ty = member.ty.as_deref().map(tokens);
                quote!(#attributes pub #name: #ty)
            });
            quote!(#doc #[derive(Clone, Debug, PartialEq, #serde)] pub struct #name { #(#fields),* })
        }
        Shape::Enum(members) => {
            let variants = members.iter().map(|member| {
                let (attributes, name) = (attributes(member, prelude), tokens(&member.name));
                let payload = member.ty.as_deref().map(tokens).into_iter();
                quote!(#attributes #name #((#payload))*)
            });
            let derives = match members.iter().all(|member| member.ty.is_none()) {
                true => quote!(Clone, Copy, Debug, PartialEq, Eq, Hash),
                false => quote!(Clone, Debug, PartialEq),
            };
            quote!(#doc #[derive(#derives, #serde)] pub enum #name { #(#variants),* })
        }
    }
}

fn attributes(member: &Member, prelude: &Prelude) -> TokenStream {
    let wire_name = &member.wire_name;
    // Rust normalises identifiers that are not ASCII, and the wire does not.
    let is_same = member.name.trim_start_matches("r#") == wire_name && wire_name.is_ascii();
    let is_renamed = !is_same && member.presence != Presence::Flattened;
    let is_none = format!("{}::is_none", prelude.path("option", "Option"));
    let mut options = Vec::from_iter(is_renamed.then(|| quote!(rename = #wire_name)));
    options.extend(match member.presence {
        Presence::Always => None,
        Presence::Optional => Some(quote!(skip_serializing_if = #is_none)),
        Presence::OptionalOrNull => {
            Some(quote!(default, deserialize_with = "toolcast_runtime::present", skip_serializing_if = #is_none))
        }
        Presence::Flattened => Some(quote!(flatten)),
    });
    let serde = (!options.is_empty()).then(|| quote!(#[serde(#(#options),*)]));
    let doc = docs(std::slice::from_ref(&member.doc));
    quote!(#doc #serde)
}
