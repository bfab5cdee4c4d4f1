"""CSV as programs and people write it."""

import csv
import gzip
import io
import random
from datetime import date, datetime
from decimal import Decimal

import pytest
from harness.feeds import Feed
from harness.tables import column_types, rows_of, warnings_of

CLEAN = 'id,name,amount,day\n1,"Åsa, ""A""",1250.5,2024-01-31\n2,Bo,,2024-02-01\n'
ROWS = [
    {"id": 1, "name": 'Åsa, "A"', "amount": Decimal("1250.5"), "day": date(2024, 1, 31)},
    {"id": 2, "name": "Bo", "day": date(2024, 2, 1)},
]
SEMICOLONS = 'id;name;amount;day\n1;"Åsa, ""A""";1250.5;2024-01-31\n2;Bo;;2024-02-01\n'
on_duckdb = pytest.mark.engines("duckdb")


def load(feed, text, *arguments, status=0):
    feed.files += 1
    data = text.encode() if isinstance(text, str) else text
    return feed.ingest(
        feed.drumlin.write(f"{feed.files}.csv", data).name, *arguments, status=status
    )


def test_no_value_is_altered_and_a_column_has_a_type_only_if_every_cell_does(feed):
    result = load(
        feed,
        "id,zip,exact,note,ok,seen,mixed\n"
        '1,00501,1234567890.123456789012345,"",TRUE,2024-01-31 6:05:00.123456 UTC,1.50\n'
        "2,12345,-1,,false,2024-01-31T12:00:00+02:00,TRUE\n"
        '3,,"","two\r\nlines",,,\n',
    )
    assert result["values_parked"] == 0
    assert rows_of(feed, "id", "zip", "exact", "note", "ok", "seen", "mixed") == [
        {
            "id": 1,
            "zip": "00501",
            "exact": Decimal("1234567890.123456789012345"),
            "note": "",
            "ok": True,
            "seen": datetime(2024, 1, 31, 6, 5, 0, 123456),
            "mixed": "1.50",
        },
        {
            "id": 2,
            "zip": "12345",
            "exact": -1,
            "ok": False,
            "seen": datetime(2024, 1, 31, 10),
            "mixed": "TRUE",
        },
        {"id": 3, "note": "two\r\nlines"},
    ]


@on_duckdb
def test_a_code_with_an_e_in_it_is_not_a_number(feed):
    load(feed, "code,n\n12E3,1.2E4\n4512,1e+2\n")
    assert rows_of(feed, "code", "n") == [{"code": "12E3", "n": 12_000}, {"code": "4512", "n": 100}]


@on_duckdb
def test_a_later_file_fills_the_columns_that_are_there(feed):
    load(feed, "id,zip,n,seen\n1,00501,1,2024-01-01 00:00:00.123456789\n")
    load(feed, "id,zip,n\n2,12345,007\n3,1.50,8\n")
    assert [(row["zip"], row.get("n")) for row in rows_of(feed, "id", "zip", "n")] == [
        ("00501", 1),
        ("12345", None),
        ("1.50", 8),
    ]
    assert feed.select("_extra::text", "WHERE id = 2") == [('{"n":"007"}',)]
    assert feed.select("seen::text", "WHERE id = 1") == [("2024-01-01 00:00:00.123456789",)]


@on_duckdb
def test_a_file_as_people_save_it_loads_as_the_clean_one(feed, drumlin):
    header, first, second = CLEAN.splitlines(keepends=True)
    quoted = io.StringIO()
    csv.writer(quoted, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(CLEAN)))
    forms = [
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        CLEAN.replace("\n", "\r"),
        header + first.replace("\n", "\r\n") + second,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        SEMICOLONS.replace(";", "|"),
        SEMICOLONS.replace(";", ", "),
        quoted.getvalue(),
        "Deals, by day\n\n" + CLEAN,
        "Deals,,,\nExported,2024-03-01,,\n,,,\n" + CLEAN,
        "\n" + header + "\n,,,\n" + first + "  \n" + second + "\n\n",
        CLEAN.replace("\n", ",\n"),
        header + first + "\ufeff" + header + second,
        CLEAN.replace("2024-01-31", "31 Jan 2024").replace("2024-02-01", "2024/2/1"),
        gzip.compress(CLEAN.encode()),
    ]
    for at, form in enumerate(forms):
        apart = Feed(drumlin, feed.warehouse, f"t{at}")
        apart.files = at
        result = load(apart, form)
        assert rows_of(apart, order="id") == ROWS, form
        assert ("feed.csv-header" in str(warnings_of(result))) == (form[:5] == "Deals"), form


@on_duckdb
def test_what_is_ambiguous_stays_text_with_a_warning_until_an_option_settles_it(feed, drumlin):
    text = "id;amount;day;n\n1;1.250,5;01/02/2024;1\n2;3;31.1.2024;n/a\n"
    said = warnings_of(load(feed, text))
    assert [line.split("'")[1] for line in said] == ["amount", "day", "n"]
    assert all(line.startswith("feed.read-as-text") for line in said)
    assert rows_of(feed, "id", "amount", "day")[0] == {
        "id": 1,
        "amount": "1.250,5",
        "day": "01/02/2024",
    }

    told = Feed(drumlin, feed.warehouse, "told")
    load(told, text, "--date-order", "dmy", "--decimal-mark", ",")
    assert rows_of(told, "id", "amount", "day") == [
        {"id": 1, "amount": Decimal("1250.5"), "day": date(2024, 2, 1)},
        {"id": 2, "amount": 3, "day": date(2024, 1, 31)},
    ]


@on_duckdb
def test_repeated_and_empty_names_each_get_a_column(feed):
    result = load(feed, ",a, a ,a_2,A\n1,2,3,4,5\n")
    assert rows_of(feed) == [{"column_1": 1, "a": 2, "a_2_": 3, "a_2": 4, "A": 5}]
    assert "repeats 'a'" in warnings_of(result)[0]


@on_duckdb
def test_bad_rows_are_dead_letters_as_they_were_written(feed):
    rows = ['1,"å\nb"', "2", "3,x,y", '4,"x"y', "5,\udcff", '6,5" nail']
    load(feed, "\n".join(["id,name", *rows, ""]).encode(errors="surrogateescape"), status=4)
    assert feed.dead_letters() == [
        (line, "feed.bad-row", raw)
        for line, raw in [(4, b"2"), (5, b"3,x,y"), (6, b'4,"x"y'), (7, b"5,\xff")]
    ]
    assert rows_of(feed, "id", "name") == [{"id": 1, "name": "å\nb"}, {"id": 6, "name": '5" nail'}]


@on_duckdb
def test_a_file_that_cannot_be_read_as_it_is_names_the_cause(feed):
    for text, code, line in [
        ("1,a\n2,b\n", "feed.no-header", 1),
        ('id,name\n1,a\n2,"b\n3,c\n', "feed.bad-csv", 3),
        (CLEAN.encode("cp1252"), "feed.bad-encoding", 2),
    ]:
        error = load(feed, text, status=1)["error"]
        assert (error["code"], error["line"]) == (code, line)
    for option in [("--delimiter", "ab"), ("--date-order", "x"), ("--encoding", "none")]:
        assert load(feed, CLEAN, *option, status=2)["error"]["code"] == "usage.bad-format-option"
    load(feed, CLEAN.encode("cp1252"), "--encoding", "windows-1252")
    load(
        feed,
        "a,b,c,d\n" + CLEAN.replace(",", ":").replace("Åsa:", "Åsa,"),
        "--header-line",
        2,
        "--delimiter",
        ":",
    )
    assert rows_of(feed, order="id") == [ROWS[0], ROWS[0], ROWS[1], ROWS[1]]


@on_duckdb
def test_rows_added_to_a_file_are_all_that_is_loaded(feed, drumlin):
    feed.ingest(drumlin.write("a.csv", "id,n\n1,1\n2"), status=4)
    assert feed.ingest(drumlin.write("a.csv", "id,n\n1,1\n2,2\n3,x\n"))["rows"] == 2
    drumlin("ingest", "-", "--format", "csv", "--table", feed.table, stdin="id\n4\n")
    assert [row["id"] for row in rows_of(feed, "id")] == [1, 2, 3, 4]


@on_duckdb
def test_random_cells_read_back_across_the_pieces_of_a_large_file(feed):
    chance = random.Random(6)
    parts = ['"', ",", "\n", "\r\n", " ", "\\", "é", "#", "\0", "'", "\\N", "x" * 400]
    rows = [
        [at, *("".join(chance.choices(parts, k=chance.randint(1, 8))) for _ in "ab")]
        for at in range(15_000)
    ]
    text = io.StringIO()
    csv.writer(text).writerows([["id", "a", "b"], *rows])
    assert len(text.getvalue()) > 4 << 20
    load(feed, text.getvalue())
    assert [list(row.values()) for row in rows_of(feed, "id", "a", "b")] == rows


@on_duckdb
def test_a_declared_feed_has_the_same_options(feed, drumlin):
    drumlin.write("in/a.txt", "n:id\n1,5:007\n")
    drumlin.write("a.json", '{"properties": {"n": {"type": "number"}, "id": {"type": "string"}}}')
    drumlin.write(
        "drumlin.toml",
        f"""
        [feed.a]
        files = "in/*.txt"
        table = "{feed.table}"
        format = "csv"
        delimiter = ":"
        decimal_mark = ","
        metadata = "a.json"
        """,
    )
    drumlin("ingest", "--feed", "a", "--until-idle")
    assert rows_of(feed, "n", "id") == [{"n": 1.5, "id": "007"}]
    assert column_types(feed)["n"] == "double"
