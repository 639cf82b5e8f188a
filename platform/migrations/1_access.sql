-- One schema for SQLite and PostgreSQL: TEXT and BIGINT only. Times are Unix seconds, and lists
-- of scopes or permissions are separated by spaces. A `hash` is the SHA-256 of a random secret.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE signing_keys (
    id TEXT PRIMARY KEY,
    public_jwk TEXT NOT NULL,
    encrypted TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    retired_at BIGINT
);

CREATE TABLE organisations (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    login TEXT NOT NULL UNIQUE,
    password_hash TEXT
);

CREATE TABLE memberships (
    person_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    organisation_id TEXT NOT NULL REFERENCES organisations (id),
    permissions TEXT NOT NULL,
    PRIMARY KEY (person_id, organisation_id)
);

CREATE TABLE password_links (
    person_id TEXT PRIMARY KEY REFERENCES people (id) ON DELETE CASCADE,
    hash TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL
);
CREATE INDEX password_links_by_expiry ON password_links (expires_at);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_person ON sessions (person_id);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE throttles (
    hash TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX throttles_by_expiry ON throttles (expires_at);

-- `expires_at` is set for a client that registered itself, and moves on whenever it is used.
CREATE TABLE clients (
    id TEXT PRIMARY KEY,
    metadata TEXT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX clients_by_expiry ON clients (expires_at);

-- `subject` is a person's id, a client's own id, or `operator`.
CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    organisation_id TEXT NOT NULL REFERENCES organisations (id),
    client_id TEXT NOT NULL,
    client_name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE UNIQUE INDEX live_connections ON connections (subject, organisation_id, client_id)
    WHERE revoked_at IS NULL;
CREATE INDEX live_connections_by_client ON connections (client_id) WHERE revoked_at IS NULL;

-- One consent, and every token that descends from it.
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL REFERENCES connections (id),
    scopes TEXT NOT NULL,
    used_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE INDEX grants_by_connection ON grants (connection_id);
CREATE INDEX grants_by_expiry ON grants (expires_at);

-- Authorization codes and refresh tokens. A spent one is kept, so that its reuse is noticed.
CREATE TABLE vouchers (
    hash TEXT PRIMARY KEY,
    grant_id TEXT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    redirect_uri TEXT,
    code_challenge TEXT,
    expires_at BIGINT NOT NULL,
    spent_at BIGINT
);
CREATE INDEX vouchers_by_grant ON vouchers (grant_id);
CREATE INDEX vouchers_by_expiry ON vouchers (expires_at);

CREATE TABLE disabled_tools (
    name TEXT PRIMARY KEY
);

CREATE TABLE security_events (
    id TEXT PRIMARY KEY,
    happened_at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX security_events_by_time ON security_events (happened_at);
