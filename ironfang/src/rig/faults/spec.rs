//! Which resource and which parameter each type of fault takes.

use ironfang_generated::{
    rig::FaultAddInputParameter as Parameter,
    types::{FaultSpec, FaultType as Type, ResourceType},
};
use serde_json::json;
use toolcast_runtime::Result;

use super::mutation;
use crate::rig::{invalid, resources::Plan, word};

pub fn checked(r#type: Type, parameter: Option<Parameter>, target: &Plan) -> Result<FaultSpec> {
    let (is_for_mock, own) = match r#type {
        Type::Delay => (false, Some("delay")),
        Type::Duplicate => (false, Some("copies")),
        Type::Drop => (false, None),
        Type::Reorder => (false, Some("batch")),
        Type::PayloadMutation => (false, Some("mutations")),
        Type::StatusOverride => (true, Some("status")),
        Type::ConnectionReset => (true, None),
        Type::BandwidthLimit => (true, Some("bytes_per_second")),
        Type::PartialResponse => (true, Some("bytes")),
    };
    let name = word(r#type);
    let (fits, kind) = match is_for_mock {
        true => (target.r#type == ResourceType::MockHttp, "a mock"),
        false => (
            target.r#type == ResourceType::Callback && target.route.is_some(),
            "a callback with a connector route",
        ),
    };
    if !fits {
        return Err(invalid(format!("`{name}` is for {kind}, which `{}` is not.", target.name)));
    }
    let parameter = parameter.or((r#type == Type::Duplicate).then_some(Parameter::Copies(1)));
    let spec = parameter.as_ref().map_or(json!({}), |parameter| json!(parameter));
    match (own, &parameter) {
        (None, Some(_)) => return Err(invalid(format!("`{name}` takes no parameter."))),
        (Some(own), _) if spec.get(own).is_none() => {
            return Err(invalid(format!("`{name}` takes the parameter `{own}`.")));
        }
        (_, Some(Parameter::Mutations(steps))) => mutation::check(steps).map_err(invalid)?,
        _ => {}
    }
    Ok(serde_json::from_value(spec)?)
}
