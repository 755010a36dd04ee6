import pytest

from hammerrank.option_names import as_flags, as_keywords, option


@pytest.mark.parametrize(
    ("named", "over_http", "flag", "keyword"),
    [
        (option("cells", "scores"), "`cells=scores`", "--cells scores", "cells='scores'"),
        (option("only_new", True), "`only_new=true`", "--only-new", "only_new=True"),
        (option("question"), "`question=…`", "--question", "question=…"),
        (option("header", 0), "`header=0`", "--header 0", "header=0"),
        (option("no_answer", "a b;c"), "`no_answer=a b;c`", "--no-answer 'a b;c'", "no_answer='a b;c'"),
    ],
)
def test_an_option_is_named_in_the_callers_terms(named, over_http, flag, keyword):
    message = f"Add {named}."
    assert [message, as_flags(message), as_keywords(message)] == [
        f"Add {spelling}." for spelling in (over_http, flag, keyword)
    ]
