"""The parser against its case files and public SQL, with each engine's own parser as the judge."""

from pathlib import Path

import pytest
from harness.syntax_coverage import ENGINES, SETS, corpus_statements, drumlin_objections, measure

CASES = Path(__file__).parents[1] / "sql/syntax/cases"


@pytest.mark.parametrize("dialect", SETS)
def test_drumlin_and_the_engine_agree_with_each_case(dialect):
    lines = (CASES / f"{dialect}.txt").read_text().splitlines()
    cases = {line[2:]: line[0] == "+" for line in lines if line[0] != "#"}
    statements = list(cases)
    verdicts = {"drumlin": [not code for code in drumlin_objections(dialect, statements)]}
    if dialect in ENGINES:
        verdicts["engine"] = ENGINES[dialect](statements)
    disagreements = [
        (judge, sql)
        for judge, accepted in verdicts.items()
        for sql, ok in zip(statements, accepted, strict=True)
        if ok != cases[sql]
    ]
    assert not disagreements


@pytest.mark.parametrize("dialect", SETS)
def test_valid_sql_is_accepted_and_broken_sql_refused(corpus, dialect):
    found = measure(dialect, corpus_statements(corpus, dialect), seed=1, mutations=1000)
    assert found.valid > 400
    assert len(found.not_accepted) <= 0.01 * found.valid, found.not_accepted
    if dialect in ENGINES:
        assert found.broken > 400
        assert len(found.not_refused) <= 0.05 * found.broken, found.not_refused


def test_syntax_only_reports_what_does_not_parse_and_looks_at_no_name(drumlin):
    drumlin.write("good.sql", "\ufeffSELECT missing FROM (SELECT 1 AS a);\r\nSELECT 2")
    drumlin.write("bad.sql", "SELECT 1;\nSELECT (2 FROM t")
    drumlin.write("wide.sql", "SELECT 1".encode("utf-16"))
    check = ["analyze", "--syntax-only"]
    assert drumlin(*check, "good.sql").stdout == "2 statements in 1 file, 0 syntax errors\n"

    report = drumlin.json(*check, "good.sql", "bad.sql", "wide.sql", status=1)
    assert (report["files"], report["statements"]) == (3, 5)
    places = [(each["file"], each["line"]) for each in report["diagnostics"]]
    assert places == [("bad.sql", 2), ("wide.sql", 1)]
