-- Kernel totals of the logs below logs/, in DuckDB:  duckdb < kernel_totals.sql
--
-- The columns are named because DuckDB would guess them from the first 20,480 lines, and miss the
-- keys that come later. ignore_errors passes over the torn last line of a running or killed job.
--
-- A damaged .zst stops DuckDB, which does not say which one it is. This does (a
-- "premature end" is only a torn last write, and harmless):
--   find logs -name '*.zst' -exec zstd -tq {} +
SET VARIABLE logs = (
    SELECT list(file) FROM glob('logs/**/[!.]*.jsonl*') WHERE regexp_matches(file, '\.jsonl(\.zst)?$')
);

WITH lines AS (
    FROM read_ndjson(getvariable('logs'), ignore_errors = true, columns = {
        type: 'VARCHAR', kind: 'VARCHAR', name: 'VARCHAR', symbol: 'VARCHAR',
        gpu_ns: 'BIGINT', count: 'BIGINT', total_ns: 'BIGINT'
    })
)
SELECT
    name,
    symbol,
    sum(if(type = 'kernel', 1, count)) AS count,
    coalesce(sum(if(type = 'kernel', greatest(gpu_ns, 0), total_ns)), 0) AS total_ns
FROM lines
WHERE type = 'kernel' OR (type = 'summary' AND kind = 'kernel')
GROUP BY name, symbol
ORDER BY 4 DESC;
