CREATE TABLE webhooks (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE,
    tenant integer NOT NULL REFERENCES tenants,
    url text NOT NULL,
    events text[] NOT NULL,
    -- Signing needs the secret itself, so no hash will do.
    secret bytea NOT NULL,
    enabled boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX webhooks_by_tenant ON webhooks (tenant, key);

-- The queue and the log in one. A row is written in the transaction of its event.
CREATE TABLE webhook_deliveries (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    webhook bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    type text NOT NULL,
    -- Ids, codes and counts, and never a text.
    data json NOT NULL,
    essay bigint REFERENCES essays ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    status text NOT NULL DEFAULT 'pending',
    -- Null once it is over. A sender moves it on before it begins, so that one that dies only delays the message.
    next_attempt_at timestamptz DEFAULT now(),
    -- Since it was queued, or queued again on request.
    failures integer NOT NULL DEFAULT 0,
    attempts jsonb NOT NULL DEFAULT '[]'
);
CREATE INDEX webhook_deliveries_in_order ON webhook_deliveries (webhook, key);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhook, next_attempt_at) WHERE next_attempt_at IS NOT NULL;
CREATE INDEX webhook_deliveries_by_essay ON webhook_deliveries (essay) WHERE essay IS NOT NULL;

-- The lock passes over a webhook that is being deleted, where the foreign key would fail the event's transaction.
CREATE FUNCTION queue_event(owner integer, event text, data json, essay bigint DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO webhook_deliveries (webhook, type, data, essay)
    SELECT key, event, data, essay FROM webhooks WHERE tenant = owner AND enabled AND event = ANY (events)
    FOR KEY SHARE SKIP LOCKED;
END $$;

-- Triggers, since a batch can end by its last row, by an erasure, by being cancelled, or on arrival.
CREATE FUNCTION announce_batch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM queue_event(NEW.tenant, 'batch.finished', json_build_object('id', NEW.id, 'kind', NEW.kind,
        'status', CASE WHEN NEW.cancelled THEN 'cancelled' ELSE 'done' END,
        'total', NEW.total, 'succeeded', NEW.succeeded, 'failed', NEW.failed));
    RETURN NULL;
END $$;
-- A batch's total is 0 until its upload is committed.
CREATE TRIGGER announce AFTER UPDATE OF total, succeeded, failed, cancelled ON batches FOR EACH ROW
    WHEN (NOT OLD.cancelled AND (OLD.total = 0 OR OLD.succeeded + OLD.failed < OLD.total)
        AND (NEW.cancelled OR NEW.succeeded + NEW.failed = NEW.total))
    EXECUTE FUNCTION announce_batch();

CREATE FUNCTION announce_training() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM queue_event(NEW.tenant, 'training.finished',
        json_build_object('id', NEW.id, 'status', NEW.status, 'model', NEW.name, 'version', NEW.version));
    RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER UPDATE OF status ON trainings FOR EACH ROW
    WHEN (OLD.status IN ('queued', 'running') AND NEW.status IN ('done', 'failed')) EXECUTE FUNCTION announce_training();

CREATE FUNCTION announce_scorer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM queue_event(tenant, 'scorer.finished', json_build_object('prompt', id, 'version', NEW.version, 'status', NEW.status))
    FROM prompts WHERE key = NEW.prompt;
    RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER UPDATE OF status ON scorers FOR EACH ROW
    WHEN (OLD.status IN ('queued', 'running') AND NEW.status IN ('done', 'failed')) EXECUTE FUNCTION announce_scorer();

CREATE FUNCTION announce_review() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Most tenants have no webhook, and their essays should pay for no more than this look.
    IF EXISTS (SELECT FROM webhooks WHERE tenant = NEW.tenant) THEN
        PERFORM queue_event(tenant, 'review.entered', json_build_object('id', id, 'prompt', prompt, 'reasons', NEW.reasons), key)
        FROM essays WHERE key = NEW.essay;
    END IF;
    RETURN NULL;
END $$;
-- An essay that is only on offer, as one that would teach a scorer, has not entered review.
CREATE TRIGGER announce AFTER INSERT ON reviews FOR EACH ROW
    WHEN (NEW.reasons <> '{teaches_scorer}') EXECUTE FUNCTION announce_review();
CREATE TRIGGER announce_later AFTER UPDATE OF reasons ON reviews FOR EACH ROW
    WHEN (OLD.reasons = '{teaches_scorer}' AND NEW.reasons <> OLD.reasons) EXECUTE FUNCTION announce_review();

CREATE VIEW reporting.webhook_deliveries WITH (security_barrier) AS
SELECT delivery.id, webhooks.id AS webhook, type, status, jsonb_array_length(attempts) AS attempts, delivery.created_at
FROM webhook_deliveries AS delivery JOIN webhooks ON webhooks.key = webhook
WHERE tenant = (SELECT tenant FROM reporting_roles WHERE role = current_user);

CALL share_with_reporting_roles('reporting.webhook_deliveries');
