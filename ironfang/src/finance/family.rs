//! The groups that rules are filed under. They are this server's own, not the publishers'.

use super::rule_id;

#[derive(Clone, Copy)]
pub enum Family {
    Core,
    Calculations,
    Conditions,
    VatCategories,
    CodeLists,
    Decimals,
    UblSyntax,
    PeppolRules,
    National,
}

impl Family {
    pub const ALL: [Self; 9] = [
        Self::Core,
        Self::Calculations,
        Self::Conditions,
        Self::VatCategories,
        Self::CodeLists,
        Self::Decimals,
        Self::UblSyntax,
        Self::PeppolRules,
        Self::National,
    ];

    /// The family of the rule with this id, unless the id is of no known form.
    pub fn of(id: &str) -> Option<Self> {
        let parts: Vec<&str> = rule_id::parts(id).collect();
        Some(match parts.as_slice() {
            ["BR", _] => Self::Core,
            ["BR", "CO", number] if matches!(number.parse(), Ok(10..=17)) => Self::Calculations,
            ["BR", "CO", ..] => Self::Conditions,
            ["BR", "CL", ..] | ["PEPPOL", "EN", "16931", "CL", ..] => Self::CodeLists,
            ["BR", "DEC", ..] => Self::Decimals,
            // What remains is named after a VAT category: BR-S, BR-AE, BR-IC and so on.
            ["BR", category, _] if category.len() <= 2 => Self::VatCategories,
            ["UBL", ..] => Self::UblSyntax,
            ["PEPPOL", ..] => Self::PeppolRules,
            [country, "R" | "S", ..] if country.len() == 2 => Self::National,
            _ => return None,
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|family| family.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Calculations => "calculations",
            Self::Conditions => "conditions",
            Self::VatCategories => "vat-categories",
            Self::CodeLists => "code-lists",
            Self::Decimals => "decimals",
            Self::UblSyntax => "ubl-syntax",
            Self::PeppolRules => "peppol-rules",
            Self::National => "national",
        }
    }
}
