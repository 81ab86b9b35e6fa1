import pytest

from api.markdown import render


def html(body):
    return render(body, {"RIG", "acme/api"}).replace(' rel="noopener noreferrer"', "").strip()


def reference(path, text):
    return f'<a href="{path}" class="reference">{text}</a>'


CASES = {
    "an image": ("See ![pic](https://a.test/p)", 'See <a href="https://a.test/p">pic</a>'),
    "an image with no name": ("![](https://a.test/p)", '<a href="https://a.test/p">image</a>'),
    "a badge": ("[![CI](https://a.test/p)](https://b.test)", '<a href="https://b.test">CI</a>'),
    "an image that is no web address": ("![x](data:image/png;base64,AA)", "<a>x</a>"),
    "markup in an image's name": ("![`<b>`](/p)", '<a href="/p">&lt;b&gt;</a>'),
    "keys of both kinds": (
        "RIG-1 (Acme/API#3).",
        f"{reference('/issue/RIG-1', 'RIG-1')}"
        f" ({reference('/issue/acme%2Fapi%233', 'Acme/API#3')}).",
    ),
    "a merge request": ("acme/api!3", reference("/pull/acme%2Fapi%213", "acme/api!3")),
    "no scope's key": ("x/acme/api#3 acme/web#3 acme/api#3a",) * 2,
    "a key in code": ("`acme/api#3`", "<code>acme/api#3</code>"),
    "a box outside a list": ("[x] done",) * 2,
}


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_a_paragraph(body, expected):
    assert html(body) == f"<p>{expected}</p>"


def test_a_task_list_has_boxes():
    assert html("- [ ] open\r\n- [X] **done**\r\n- \\[x] text\r\n-").splitlines()[1:-1] == [
        '<li class="task">☐ open</li>',
        '<li class="task">☑ <strong>done</strong></li>',
        "<li>[x] text</li>",
        "<li></li>",
    ]


def test_keys_beside_japanese_are_references():
    html = render("RIG-1の件とacme/web#7の件", {"RIG", "acme/web"})
    assert html.count('class="reference"') == 2
