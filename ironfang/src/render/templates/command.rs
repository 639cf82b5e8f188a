//! `admin templates`.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Subcommand, value_parser};
use toolcast_platform::{
    admin::{plain_name, require_known, table},
    cli::Usage,
};
use toolcast_runtime::Uuid;

use super::{SAMPLE, Template, Templates, syntax};
use crate::paging::Page;

const MAX_HTML_BYTES: usize = 500_000;

#[derive(Subcommand)]
pub enum Command {
    /// List the templates, newest first
    List,
    /// Add a template or replace the one of that name, and print its id
    Set {
        /// Its name
        #[arg(value_parser = plain_name)]
        name: String,
        /// Its HTML, with {{name}} for each variable
        file: PathBuf,
        /// The image's width in pixels [default: as it is, or 1280]
        #[arg(long, value_parser = value_parser!(u32).range(16..=4096))]
        width: Option<u32>,
        /// The image's height in pixels [default: as it is, or 800]
        #[arg(long, value_parser = value_parser!(u32).range(16..=4096))]
        height: Option<u32>,
    },
    /// Print a template's HTML
    Show {
        /// Its name
        name: String,
    },
    /// Delete a template
    Remove {
        /// Its name
        name: String,
    },
}

impl Command {
    pub async fn run(self, templates: Templates<'_>) -> Result<String> {
        let require = async |name: &str| {
            let found = templates.named(name).await?;
            if found.is_none() {
                let all = templates.list(Page::ALL).await?.into_iter();
                require_known("template", name, &Vec::from_iter(all.map(|it| it.name)))?;
            }
            found.context("the template has only just been added")
        };
        match self {
            Self::List => {
                let all = templates.list(Page::ALL).await?;
                let rows = all.iter().map(Template::describe).map(|it| {
                    let size = format!("{}x{}", it.width, it.height);
                    [it.id.into(), it.name, size, it.variables.join(" ")]
                });
                Ok(table(["ID", "NAME", "SIZE", "VARIABLES"], rows))
            }
            Self::Set { name, file, width, height } => {
                let html =
                    read(&file).map_err(|error| Usage(format!("{}: {error}", file.display())))?;
                let old = templates.named(&name).await?;
                let old = old.as_ref();
                let template = Template {
                    id: old.map_or_else(Uuid::now_v7, |old| old.id),
                    width: width.or(old.map(|old| old.width)).unwrap_or(1280),
                    height: height.or(old.map(|old| old.height)).unwrap_or(800),
                    revision: old.map_or(0, |old| old.revision) + 1,
                    name,
                    html,
                };
                templates.save(&template).await?;
                Ok(template.id.into())
            }
            Self::Show { name } => Ok(require(&name).await?.html.trim_end().into()),
            Self::Remove { name } => {
                templates.remove(require(&name).await?.id).await?;
                Ok(match name.as_str() {
                    SAMPLE => "The sample is the built-in one again; it cannot be removed.".into(),
                    _ => format!("Removed {name}."),
                })
            }
        }
    }
}

fn read(file: &std::path::Path) -> Result<String> {
    let html = fs::read_to_string(file)?;
    if !(1..=MAX_HTML_BYTES).contains(&html.len()) || html.contains('\0') {
        bail!("a template is 1 to {MAX_HTML_BYTES} bytes of text");
    }
    syntax::fill(&html, &BTreeMap::new())?;
    Ok(html)
}
