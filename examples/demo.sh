#!/usr/bin/env bash
# Tells Drumlin's story on a scratch copy of examples/crm.
set -euo pipefail

if [[ $# == 0 || $# -gt 2 || ${2---serve} != --serve ]]; then
  echo "usage: demo.sh PATH_TO_DRUMLIN [--serve]" >&2
  exit 2
fi

program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$(dirname "${BASH_SOURCE[0]}")/crm/." "$scratch"
cd "$scratch"
rm -rf .drumlin
# Whatever warehouse this shell is set up for, the demo keeps to its own.
unset DRUMLIN_ENV DRUMLIN_WAREHOUSE DRUMLIN_STATE DRUMLIN_SERVER

bold='' cyan='' plain=''
if [[ -t 1 && -z ${NO_COLOR:-} ]]; then bold=$'\e[1m' cyan=$'\e[36m' plain=$'\e[0m'; fi

say() { printf '\n%s# %s%s\n' "$cyan" "$*" "$plain"; }

drumlin() {
  local shown=() word
  for word in "$@"; do
    if [[ $word == *' '* ]]; then shown+=("'$word'"); else shown+=("$word"); fi
  done
  printf '%s$ drumlin %s%s\n' "$bold" "${shown[*]}" "$plain"
  "$program" "$@"
}

say "Monday. CRM records arrive, and there is no table for them yet."
drumlin ingest feed/monday.jsonl --table raw.customers --key customer_id

say "Another team builds a small dimension on top of them."
drumlin run existing_table.sql

say "Tuesday. The CRM has a new field, mrr has cents, and one record's seats is \"unlimited\"."
drumlin ingest feed/tuesday.jsonl --table raw.customers --key customer_id

say "The safe changes are live. The odd value is kept in _extra while its change waits for a person."
drumlin query 'SELECT customer_id, mrr, region, seats, _extra FROM raw.customers ORDER BY 1'
drumlin status

say "A model asks for mrr, region and history in the other team's table. What does the table lack?"
cat models/dim_customer.sql
drumlin plan | sed '/^  Undo/,$d'
echo "  (The plan goes on with the undo, and the full DML of the load.)"

say "Running it adopts the rows that were there."
drumlin run --at 2026-03-03

say "Wednesday. Customer 2 upgrades, and only that customer gets a new version."
drumlin ingest feed/wednesday.jsonl --table raw.customers --key customer_id
drumlin run --at 2026-03-04
drumlin query 'SELECT customer_id, plan_type, mrr, region, scd_effective_start, scd_effective_end
  FROM analytics.dim_customer ORDER BY 1, 5'

if [[ $# == 1 ]]; then
  say "To try it on your own data: ./dev install ~/.local, then drumlin init."
  exit
fi

say "Thursday. Two more models read these tables. Then an mrr is \"on request\", and a line is cut off."
cp -r thursday/. .
drumlin run --at 2026-03-05
drumlin ingest --feed customers --until-idle || [[ $? == 4 ]]

DRUMLIN_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export DRUMLIN_TOKEN
mkfifo started
"$program" serve --listen 127.0.0.1:0 >started &
server=$!
trap 'kill "$server" 2>/dev/null || true; wait "$server" || true; rm -rf "$scratch"' EXIT
read -r _ _ address <started
link=$address/login#token=$DRUMLIN_TOKEN

say "Changes wait for your review. This link signs you in. Ctrl-C stops the demo and removes its data."
echo "$link"
if [[ -t 1 ]] && command -v xdg-open >/dev/null; then xdg-open "$link" &>/dev/null & fi
wait "$server"
