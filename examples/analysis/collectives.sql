-- The collectives of the logs below logs/, and each rank's waits in them, in DuckDB:
--   duckdb < collectives.sql
-- It is for the logs of one run. kernel_totals.sql says why they are read in this way.
SET VARIABLE logs = (
    SELECT list(file) FROM glob('logs/**/[!.]*.jsonl*') WHERE regexp_matches(file, '\.jsonl(\.zst)?$')
);

CREATE TEMP TABLE lines AS
FROM read_ndjson(getvariable('logs'), ignore_errors = true, columns = {
    type: 'VARCHAR', proc: 'VARCHAR', rank: 'BIGINT', communicator: 'VARCHAR', size: 'BIGINT',
    member: 'BIGINT', peer: 'BIGINT', op: 'VARCHAR', bytes: 'BIGINT', per_member: 'BOOLEAN',
    seq: 'BIGINT', replay: 'BIGINT', gpu_ns: 'BIGINT', share: 'DOUBLE', continued: 'BOOLEAN'
})
WHERE type IN ('process', 'communicator', 'collective');

CREATE TEMP TABLE calls AS
WITH sizes AS (
    SELECT communicator, coalesce(max(size), count(DISTINCT proc)) AS members
    FROM lines WHERE type = 'communicator' GROUP BY ALL
), ended AS (
    SELECT
        *,
        if(op IN ('send', 'receive'), 2, members) AS ranks,
        -- Messages are numbered for each sender and receiver, and all-to-alls apart from the rest.
        CASE op WHEN 'send' THEN [member, peer] WHEN 'receive' THEN [peer, member]
            WHEN 'all_to_all' THEN [] END AS series
    FROM lines JOIN sizes USING (communicator)
    WHERE type = 'collective' AND gpu_ns > 0
)
SELECT
    proc, op, ranks, continued,
    bytes * if(per_member, ranks, 1) AS bytes,
    gpu_ns * coalesce(share, 1) AS total_ns,
    -- The member that came last did not wait.
    if(seq IS NOT NULL AND count(*) OVER meeting = ranks, gpu_ns - min(gpu_ns) OVER meeting, NULL)
        * coalesce(share, 1) AS wait_ns
FROM ended
WINDOW meeting AS (PARTITION BY communicator, series, seq, replay, continued);

CREATE TEMP VIEW collectives AS
SELECT
    op, ranks, bytes, count(*) FILTER (continued IS NULL) AS count,
    sum(total_ns)::BIGINT AS total_ns, sum(wait_ns)::BIGINT AS wait_ns
FROM calls GROUP BY ALL ORDER BY total_ns DESC;

-- A rank that the others wait for has by far the least.
CREATE TEMP VIEW waits AS
WITH ranks AS (
    SELECT proc, coalesce(max(rank), arg_max(member, size)) AS rank FROM lines GROUP BY proc
)
SELECT any_value(rank) AS rank, sum(wait_ns)::BIGINT AS wait_ns
FROM calls JOIN ranks USING (proc) GROUP BY proc ORDER BY wait_ns;

FROM collectives;
FROM waits;
