-- Usage, jobs, repeated writes and stored files. An organisation's id may come from an outside
-- issuer, so nothing here refers to `organisations`.

-- A row is written at the start of each transaction that changes an organisation's usage, so that
-- those run one at a time.
CREATE TABLE usage_locks (
    organisation_id TEXT PRIMARY KEY
);

-- The row with an empty id holds the terms of every organisation that has no term of its own.
CREATE TABLE usage_terms (
    organisation_id TEXT NOT NULL,
    name TEXT NOT NULL,
    value BIGINT,
    PRIMARY KEY (organisation_id, name)
);

-- `month` is `YYYY-MM` in UTC. The row with an empty connection is the organisation's total.
CREATE TABLE usage (
    organisation_id TEXT NOT NULL,
    month TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    meter TEXT NOT NULL,
    used BIGINT NOT NULL,
    reserved BIGINT NOT NULL,
    PRIMARY KEY (organisation_id, month, connection_id, meter)
);

-- A job's reservation has no `expires_at`: it lasts until the job ends.
CREATE TABLE reservations (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    month TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    meter TEXT NOT NULL,
    amount BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX expiring_reservations ON reservations (organisation_id, expires_at) WHERE expires_at IS NOT NULL;

-- Times here are Unix milliseconds. `due_at` is when a worker may next take the job, which for a
-- running one is when its lease ends. `request` is dropped when the job ends.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    queue TEXT NOT NULL,
    organisation_id TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    group_id TEXT,
    status TEXT NOT NULL,
    details TEXT NOT NULL,
    request TEXT,
    output TEXT,
    error TEXT,
    reservation TEXT,
    committed BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    lease TEXT,
    due_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    finished_at BIGINT
);
CREATE INDEX unfinished_jobs ON jobs (queue, due_at, id) WHERE finished_at IS NULL;
CREATE INDEX unfinished_jobs_by_organisation ON jobs (queue, organisation_id) WHERE finished_at IS NULL;
CREATE INDEX leased_jobs ON jobs (queue, organisation_id) WHERE lease IS NOT NULL;
CREATE INDEX jobs_by_group ON jobs (group_id) WHERE group_id IS NOT NULL;
CREATE INDEX finished_jobs ON jobs (finished_at) WHERE finished_at IS NOT NULL;

-- `hash` covers the connection, the tool and the key. `result` is encrypted, and absent while the
-- first call runs, which it does until `deadline` at the latest.
CREATE TABLE repeats (
    hash TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    result TEXT,
    deadline BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX repeats_by_expiry ON repeats (expires_at);

CREATE TABLE blobs (
    name TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX blobs_by_expiry ON blobs (expires_at);
