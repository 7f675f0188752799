"""Reads a report as a browser would."""

import re
from html.parser import HTMLParser

PASSIVE_TAGS = re.compile(
    "html|head|meta|title|style|body|main|header|section|h1|h2|p|small|span|dl|div|dt|dd|ul|li|"
    "pre|table|tr|th|td|svg|g|line|rect|text|circle|polygon|polyline"
)


class Page(HTMLParser):
    """Fails on anything that could run or fetch, and on a tag that is not closed in turn."""

    def __init__(self, source):
        super().__init__()
        self.open, self.elements, self.texts = [], [], []
        self.labels = {}  # the attributes of the first chart text with those words
        self.feed(source)
        assert not self.open
        assert not re.search(r"url\(|@import|\b(nan|inf)\b", source)

    def handle_starttag(self, tag, attrs):
        assert PASSIVE_TAGS.fullmatch(tag)
        assert not [name for name, _ in attrs if name.startswith(("on", "src", "href"))]
        self.elements.append((tag, dict(attrs)))
        self.open += [] if tag == "meta" else [tag]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.texts += [data.strip()] if data.strip() else []
        if self.open[-1:] == ["text"]:
            self.labels.setdefault(data, self.elements[-1][1])

    def all(self, tag, style):
        return [a for name, a in self.elements if name == tag and a.get("class") == style]

    def after(self, text):
        return self.texts[self.texts.index(text) + 1]

    def says(self, words):
        return any(words in text for text in self.texts)
