//! A JMESPath expression, checked for all that would otherwise fail when a reply reaches it.

use jmespath::{DEFAULT_RUNTIME, ast::Ast};

use crate::{diagnostic::Located, lower::read::Reader};

/// The parser may take a stack frame for each, and only its result tells the depth.
const MAX_OPERATORS: usize = 256;
/// Evaluating takes a large stack frame for each level.
const MAX_DEPTH: usize = 64;

type Fault = (String, &'static str);

pub fn expression(read: Reader, text: Located<String>) -> Option<String> {
    match check(&text.value) {
        Ok(()) => Some(text.value),
        Err((why, help)) => read.refuse(text.span, format!("invalid `select`: {why}"), help),
    }
}

fn check(text: &str) -> Result<(), Fault> {
    if text.matches(|c| "([{.|&!<>=*".contains(c)).count() > MAX_OPERATORS {
        let help = "select whole objects in place of their fields";
        return Err((format!("it has over {MAX_OPERATORS} operators"), help));
    }
    let compiled = jmespath::compile(text)
        .map_err(|error| (error.reason.to_string(), "write a JMESPath expression"))?;
    check_part(compiled.as_ast(), 0)
}

fn check_part(ast: &Ast, depth: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        return Err((format!("it is nested over {MAX_DEPTH} deep"), "simplify it"));
    }
    let inner = |part: &Ast| check_part(part, depth + 1);
    match ast {
        Ast::Function { name, .. } if DEFAULT_RUNTIME.get_function(name).is_none() => {
            Err((format!("unknown function `{name}`"), "use one of JMESPath's built-in functions"))
        }
        Ast::Function { args: all, .. } | Ast::MultiList { elements: all, .. } => {
            all.iter().try_for_each(inner)
        }
        Ast::MultiHash { elements, .. } => elements.iter().try_for_each(|it| inner(&it.value)),
        Ast::Comparison { lhs, rhs, .. }
        | Ast::Condition { predicate: lhs, then: rhs, .. }
        | Ast::Projection { lhs, rhs, .. }
        | Ast::And { lhs, rhs, .. }
        | Ast::Or { lhs, rhs, .. }
        | Ast::Subexpr { lhs, rhs, .. } => inner(lhs).and_then(|()| inner(rhs)),
        Ast::Expref { ast: node, .. }
        | Ast::Flatten { node, .. }
        | Ast::Not { node, .. }
        | Ast::ObjectValues { node, .. } => inner(node),
        Ast::Identity { .. }
        | Ast::Field { .. }
        | Ast::Index { .. }
        | Ast::Literal { .. }
        | Ast::Slice { .. } => Ok(()),
    }
}
