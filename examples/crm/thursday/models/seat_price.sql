-- @target analytics.seat_price
-- @scd 1
-- @key customer_id
SELECT customer_id, region, seats, mrr / seats AS per_seat FROM raw.customers WHERE seats > 0
