-- Render's own tables. Its jobs and deliveries are in the platform's `jobs`. Times are Unix seconds.

-- `revision` grows with each edit, and is part of the cache key of the template's images.
CREATE TABLE render_templates (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    name TEXT NOT NULL,
    html TEXT NOT NULL,
    width BIGINT NOT NULL,
    height BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    UNIQUE (organisation_id, name)
);
CREATE INDEX render_templates_in_order ON render_templates (organisation_id, id);

-- `target` is encrypted, since it holds the secret, and is dropped when the destination is deleted.
-- `failures` counts the deliveries that have failed in a row.
CREATE TABLE render_destinations (
    id TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    name TEXT NOT NULL,
    target TEXT,
    failures BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX render_destinations_in_order ON render_destinations (organisation_id, id)
    WHERE target IS NOT NULL;

CREATE TABLE render_cache (
    organisation_id TEXT NOT NULL,
    hash TEXT NOT NULL,
    output TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (organisation_id, hash)
);
CREATE INDEX render_cache_by_expiry ON render_cache (organisation_id, expires_at);
