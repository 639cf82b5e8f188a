-- Audit's own tables. A `document` is the JSON that the tools answer with, and the columns beside it
-- are the parts that queries need. Times are Unix milliseconds.

CREATE TABLE audit_sites (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    name TEXT NOT NULL,
    document TEXT NOT NULL,
    UNIQUE (organisation_id, name)
);
CREATE INDEX audit_sites_in_order ON audit_sites (organisation_id, id);

-- One row for each revision, which never changes.
CREATE TABLE audit_rules (
    lineage_id TEXT NOT NULL,
    version BIGINT NOT NULL,
    organisation_id TEXT NOT NULL,
    site_id TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (lineage_id, version)
);
CREATE INDEX audit_rules_by_site ON audit_rules (site_id);

-- An audit has the id of its job, and outlives it and its site. `bundle` says where its evidence is
-- kept. The numbers count the organisation's audits and the site's, so the highest is their total.
CREATE TABLE audit_audits (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    site_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    site_number BIGINT NOT NULL,
    is_over BIGINT NOT NULL DEFAULT 0,
    captured BIGINT NOT NULL DEFAULT 0,
    document TEXT NOT NULL,
    bundle TEXT,
    bundle_bytes BIGINT NOT NULL DEFAULT 0,
    bundle_expires_at BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX audit_audits_by_organisation ON audit_audits (organisation_id, number);
CREATE UNIQUE INDEX audit_audits_by_site ON audit_audits (site_id, site_number);
CREATE INDEX audit_audits_with_captures ON audit_audits (site_id, site_number) WHERE captured > 0;
CREATE INDEX audit_audits_by_expiry ON audit_audits (organisation_id, bundle_expires_at, bundle_bytes);

-- How many audits began on the UTC day that starts at `day`, and the size of the bundles that expire on it.
CREATE TABLE audit_days (
    organisation_id TEXT NOT NULL,
    day BIGINT NOT NULL,
    audits BIGINT NOT NULL,
    expiring_bytes BIGINT NOT NULL,
    PRIMARY KEY (organisation_id, day)
);

-- What an unfinished audit has seen so far, from which it goes on after a crash.
CREATE TABLE audit_visits (
    audit_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (audit_id, number)
);

CREATE TABLE audit_findings (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    site_id TEXT NOT NULL,
    page_id TEXT NOT NULL,
    rule_lineage_id TEXT NOT NULL,
    state TEXT NOT NULL,
    severity TEXT NOT NULL,
    last_seen_at BIGINT NOT NULL,
    accepted_risk_until BIGINT,
    document TEXT NOT NULL,
    UNIQUE (page_id, rule_lineage_id)
);
CREATE INDEX audit_findings_by_organisation
    ON audit_findings (organisation_id, state, severity, last_seen_at DESC, id);
CREATE INDEX audit_findings_by_site ON audit_findings (site_id, state, severity, last_seen_at DESC, id);
CREATE INDEX audit_findings_by_risk ON audit_findings (organisation_id, accepted_risk_until)
    WHERE accepted_risk_until IS NOT NULL;

-- Changed in the same transaction as the findings that it counts.
CREATE TABLE audit_finding_counts (
    organisation_id TEXT NOT NULL,
    site_id TEXT NOT NULL,
    state TEXT NOT NULL,
    severity TEXT NOT NULL,
    findings BIGINT NOT NULL,
    PRIMARY KEY (organisation_id, site_id, state, severity)
);

-- Rows are only ever added. A sighting changed nothing, and every audit may add one.
CREATE TABLE audit_finding_events (
    finding_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    is_sighting BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (finding_id, number)
);
CREATE INDEX audit_finding_events_by_kind ON audit_finding_events (finding_id, is_sighting, number);
