"""A report, taken apart."""

import re
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.source = file.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(dict(attributes))

    def handle_data(self, data):
        self.texts.append(data)

    def lists(self):
        blocks = re.findall(r"<ol.*?</ol>", self.source, re.DOTALL)
        return [re.findall(r"<li[^>]*>(.*?)</li>", block) for block in blocks]
