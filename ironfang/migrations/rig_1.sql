-- Rig's tables. Each `record` is JSON, and the other columns are what it is found by.
-- Times are Unix milliseconds.

CREATE TABLE rig_projects (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    slug TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (organisation_id, slug)
);
CREATE INDEX rig_projects_in_order ON rig_projects (organisation_id, id);

CREATE TABLE rig_suites (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    slug TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (organisation_id, project_id, slug)
);
CREATE INDEX rig_suites_in_order ON rig_suites (organisation_id, id);
CREATE INDEX rig_suites_by_project ON rig_suites (project_id, id);

CREATE TABLE rig_versions (
    id TEXT PRIMARY KEY,
    suite_id TEXT NOT NULL,
    version BIGINT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (suite_id, version)
);

CREATE TABLE rig_runs (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    status TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX rig_runs_by_status ON rig_runs (status, organisation_id, expires_at);
CREATE INDEX rig_runs_by_expiry ON rig_runs (status, expires_at);

-- `address` is the unguessable part of an email address or a URL.
CREATE TABLE rig_resources (
    run_id TEXT NOT NULL,
    name TEXT NOT NULL,
    place BIGINT NOT NULL,
    address TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
);

CREATE TABLE rig_events (
    run_id TEXT NOT NULL,
    sequence BIGINT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, sequence)
);
CREATE INDEX rig_events_by_type ON rig_events (run_id, type, sequence);

-- Not files, so that a payload commits with its event and its usage, and every replica can send it.
CREATE TABLE rig_payloads (
    run_id TEXT NOT NULL,
    sequence BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, sequence)
);

-- The interactions that have been counted and that a sender may repeat.
CREATE TABLE rig_fingerprints (
    run_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (run_id, fingerprint)
);

CREATE TABLE rig_faults (
    run_id TEXT NOT NULL,
    id TEXT NOT NULL,
    resource TEXT NOT NULL,
    status TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- `credential` is the hash of the bootstrap token, and then of the session that it was traded for.
CREATE TABLE rig_connectors (
    run_id TEXT NOT NULL,
    id TEXT NOT NULL,
    credential TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- Callbacks that no connector has answered. While one is out with `connector_id`, `due_at` ends the lease.
CREATE TABLE rig_deliveries (
    run_id TEXT NOT NULL,
    place BIGINT NOT NULL,
    route TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    connector_id TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, place)
);

-- The port that each listener was first given, when the operator chose none.
CREATE TABLE rig_listeners (
    name TEXT PRIMARY KEY,
    record TEXT NOT NULL
);
