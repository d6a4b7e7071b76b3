-- GPU time by the user's line of Python, of the logs below logs/:  duckdb < line_totals.sql
--
-- kernel_totals.sql explains how the logs are read.
SET VARIABLE logs = (
    SELECT list(file) FROM glob('logs/**/[!.]*.jsonl*') WHERE regexp_matches(file, '\.jsonl(\.zst)?$')
);

WITH lines AS (
    SELECT * REPLACE (coalesce(symbol, '') AS symbol)
    FROM read_ndjson(getvariable('logs'), ignore_errors = true, columns = {
        type: 'VARCHAR', proc: 'VARCHAR', name: 'VARCHAR', symbol: 'VARCHAR', gpu_ns: 'BIGINT',
        count: 'BIGINT', total_ns: 'BIGINT', estimated: 'VARCHAR', stack: 'BIGINT',
        frames: 'BIGINT[]', frame: 'BIGINT', source_file: 'VARCHAR', line: 'BIGINT', owner: 'VARCHAR'
    })
),
-- Each process defines the stacks that it uses, and equal stacks have equal ids.
stack_frames AS (
    SELECT stack, unnest(frames) AS frame, generate_subscripts(frames, 1) AS depth
    FROM (SELECT DISTINCT stack, frames FROM lines WHERE type = 'call_stack')
),
-- The innermost frame of the user's, or where there is none, the innermost of a library.
places AS (
    SELECT DISTINCT ON (stack) stack, source_file AS file, line
    FROM stack_frames
    JOIN (SELECT DISTINCT frame, source_file, line, owner FROM lines WHERE type = 'frame') USING (frame)
    WHERE owner IN ('user', 'library') AND line > 0
    ORDER BY stack, owner = 'user' DESC, depth
),
summaries AS (
    SELECT proc, name, symbol, sum(count) AS all_count, coalesce(sum(total_ns), 0) AS all_ns
    FROM lines WHERE type = 'summary' GROUP BY ALL
),
stack_totals AS (
    SELECT
        proc, name, symbol, stack, sum(count) AS count, sum(total_ns) AS ns,
        bool_or(estimated IS NOT DISTINCT FROM 'true') AS estimated
    FROM lines WHERE type = 'stack_total' GROUP BY ALL
),
-- Estimated stacks are only shares of their summary. Rounding the running sum makes them add up.
shares AS (
    SELECT
        *,
        sum(count) OVER so_far AS count_so_far, sum(count) OVER kernel AS stacks_count,
        sum(ns) OVER so_far AS ns_so_far, sum(ns) OVER kernel AS stacks_ns,
        bool_or(estimated) OVER kernel OR stacks_count > all_count OR stacks_ns > all_ns AS scales,
        -- A process that is killed has not logged the stacks of its last stretch.
        if(5 * stacks_count < 4 * all_count, stacks_count, all_count) AS whole_count,
        all_ns * whole_count // all_count AS whole_ns
    FROM stack_totals JOIN summaries USING (proc, name, symbol)
    WINDOW
        kernel AS (PARTITION BY proc, name, symbol),
        so_far AS (PARTITION BY proc, name, symbol ORDER BY stack)
),
work AS (
    SELECT stack, 1 AS count, greatest(gpu_ns, 0) AS gpu_ns
    FROM lines WHERE type IN ('kernel', 'copy', 'memset', 'graph')
    UNION ALL
    SELECT
        stack,
        if(scales,
           whole_count * count_so_far // stacks_count
               - whole_count * (count_so_far - count) // stacks_count,
           count),
        if(scales, whole_ns * ns_so_far // stacks_ns - whole_ns * (ns_so_far - ns) // stacks_ns, ns)
    FROM shares
)
SELECT file, line, sum(count) AS count, coalesce(sum(gpu_ns), 0) AS gpu_ns
FROM work JOIN places USING (stack)
GROUP BY file, line
ORDER BY 4 DESC;
