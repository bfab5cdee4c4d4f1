-- @target reports.region_revenue
-- @scd 1
-- @key region
SELECT coalesce(region, 'other') AS region, sum(mrr) AS mrr
FROM analytics.dim_customer
WHERE scd_is_active
GROUP BY 1
