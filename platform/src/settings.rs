//! Settings: the options that can also be set in the environment, and how a bad one is reported.

use std::{collections::BTreeMap, env, error::Error};

use anyhow::{Result, bail};
use clap::{
    Arg, ArgMatches, Command,
    error::{ContextKind, ErrorKind},
};
use toolcast_runtime::manifest::{Credential, Manifest};

use crate::cli::{SETTINGS, Usage};

/// A program's settings.
pub struct Settings {
    /// What its variables start with.
    prefix: String,
    /// Each variable's flag.
    flags: BTreeMap<String, String>,
}

impl Settings {
    /// Gives each setting of the program `name` its variable, and the data folder its default.
    pub fn brand(name: &str, command: Command) -> (Self, Command) {
        let mut settings =
            Self { prefix: variable_name(&format!("{name}_")), flags: BTreeMap::new() };
        let command = settings.add(name, command);
        (settings, command)
    }

    fn add(&mut self, name: &str, command: Command) -> Command {
        let setting = |mut argument: Arg| {
            if argument.get_help_heading() == Some(SETTINGS) {
                let variable = self.prefix.clone() + &variable_name(argument.get_id().as_str());
                argument = argument.env(variable).hide_env_values(true);
                if argument.get_id() == "data_dir" {
                    argument = argument.default_value(format!(".{name}")).required(false);
                }
            }
            if let (Some(variable), Some(flag)) = (argument.get_env(), argument.get_long()) {
                self.flags.insert(variable.to_string_lossy().into(), format!("--{flag}"));
            }
            argument
        };
        command.mut_args(setting).mut_subcommands(|command| self.add(name, command))
    }

    /// Refuses a variable that is nearly a setting's. It only warns of others with the prefix,
    /// which may be a handler's own, or those that Kubernetes makes for a service of that name.
    pub fn check_variables(&self, manifest: &Manifest) -> Result<()> {
        let upstreams = manifest.products.iter().filter_map(|product| product.upstream.as_ref());
        let credentials = Vec::from_iter(upstreams.flat_map(|it| variables_of(&it.credential)));
        let mut unknown = Vec::new();
        for (given, _) in env::vars_os() {
            let given = given.to_string_lossy();
            let spelling = variable_name(&given);
            if !spelling.starts_with(&self.prefix)
                || self.flags.contains_key(&*given)
                || credentials.contains(&&*given)
            {
                continue;
            }
            match self.nearest(&spelling) {
                Some(meant) => {
                    bail!(Usage(format!("{given} is not a setting; did you mean {meant}?")))
                }
                None => unknown.push(given.into_owned()),
            }
        }
        if !unknown.is_empty() {
            tracing::warn!(variables = unknown.join(" "), "these are not settings of the server");
        }
        Ok(())
    }

    fn nearest(&self, spelling: &str) -> Option<&String> {
        let distances = self.flags.keys().map(|it| (strsim::damerau_levenshtein(it, spelling), it));
        let (distance, nearest) = distances.min()?;
        // Two slips would make a short name of almost any other.
        let slips = if nearest.len() - self.prefix.len().min(nearest.len()) < 8 { 1 } else { 2 };
        (distance <= slips).then_some(nearest)
    }

    /// `message` without any password, and with the variable behind each flag that it names.
    pub fn explain(&self, message: &str) -> String {
        let arguments = Vec::from_iter(env::args_os().map(|it| it.to_string_lossy().into_owned()));
        let values = self.flags.keys().filter_map(|variable| env::var(variable).ok());
        let mut explained = message.trim_end().to_owned();
        for value in values.chain(arguments.iter().cloned()) {
            if let Some(user) = user_of(&value) {
                explained = explained.replace(&format!("{user}@"), "…@");
            }
        }
        let names = |text: &str, flag: &str| {
            text.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word == flag)
        };
        let (fault, _usage) = message.split_once("\nUsage:").unwrap_or((message, ""));
        for (variable, flag) in &self.flags {
            let is_argument = arguments.iter().any(|it| it.split('=').next() == Some(flag));
            if names(fault, flag) && !is_argument && env::var_os(variable).is_some() {
                explained += &format!("\nnote: {flag} is set by {variable}");
            }
        }
        explained
    }
}

/// Reads the program's arguments and variables.
pub fn read(command: &mut Command) -> Result<ArgMatches, clap::Error> {
    let matches = command.try_get_matches_from_mut(env::args_os()).map_err(without_secret)?;
    let mut level = Some((&*command, &matches));
    while let Some((command, matches)) = level {
        // An empty value is most often a variable that a deployment forgot to fill in.
        for setting in command.get_arguments().filter(|it| it.get_help_heading() == Some(SETTINGS))
        {
            let mut values = matches.get_raw(setting.get_id().as_str()).into_iter().flatten();
            if values.any(|value| value.as_encoded_bytes().trim_ascii().is_empty()) {
                let message = format!("'{setting}' is empty; give it a value, or leave it out\n");
                return Err(clap::Error::raw(ErrorKind::InvalidValue, message));
            }
        }
        level =
            matches.subcommand().and_then(|(name, it)| Some((command.find_subcommand(name)?, it)));
    }
    Ok(matches)
}

/// Leaves out a refused URL that has a user or a query, and any reason that quotes part of those.
fn without_secret(error: clap::Error) -> clap::Error {
    let value = error.get(ContextKind::InvalidValue).map(ToString::to_string).unwrap_or_default();
    let query = value.split_once("://").and_then(|(_, rest)| Some(rest.split_once('?')?.1));
    let secrets = user_of(&value).into_iter().chain(query);
    let parts = secrets.flat_map(|it| it.split([':', '/', '@', '?', '&', '=', '#']));
    let parts = Vec::from_iter(parts.filter(|part| !part.is_empty()));
    let Some(option) = error.get(ContextKind::InvalidArg).filter(|_| !parts.is_empty()) else {
        return error;
    };
    let reason = error.source().map(ToString::to_string);
    let reason = reason.filter(|reason| !parts.iter().any(|part| reason.contains(part)));
    let reason = reason.as_deref().unwrap_or("it cannot be a URL with a user or a query");
    clap::Error::raw(error.kind(), format!("invalid value for '{option}': {reason}\n"))
}

/// The user and password of a URL, however badly they are escaped.
fn user_of(text: &str) -> Option<&str> {
    Some(text.split_once("://")?.1.rsplit_once('@')?.0).filter(|user| !user.is_empty())
}

fn variable_name(text: &str) -> String {
    text.to_uppercase().replace('-', "_")
}

fn variables_of(credential: &Credential) -> Vec<&str> {
    match credential {
        Credential::Secret { env, .. } | Credential::Client { env, .. } => vec![env],
        Credential::Several(all) => all.iter().flat_map(variables_of).collect(),
        Credential::None | Credential::TokenExchange => Vec::new(),
    }
}
