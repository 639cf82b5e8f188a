//! The products' tables.

use toolcast_platform::Part;

pub const PARTS: &[Part] = &[
    Part { name: "audit", migrations: &[include_str!("../migrations/audit_1.sql")] },
    Part { name: "evidence", migrations: &[include_str!("../migrations/evidence_1.sql")] },
    Part { name: "render", migrations: &[include_str!("../migrations/render_1.sql")] },
    Part { name: "rig", migrations: &[include_str!("../migrations/rig_1.sql")] },
];
