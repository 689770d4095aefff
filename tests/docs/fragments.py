"""Makes programs of the blocks that are not whole files."""

import re

from pages import Block, Page

_INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)


def cpp_program(pages: list[Page]) -> str:
    """One program for all pages, since the headers take longer to compile than the blocks.

    `program PAGE LINE` runs that block, after those before it whose names it may use.
    """
    includes = ["#include <string>"]
    body = []
    for page in pages:
        body.append(f'if (page_name == "{page.path.name}") {{')
        depth = 1
        for block in page.code("cpp"):
            includes += _INCLUDE.findall(block.text)
            code = f'#line {block.line + 1} "{page.path}"\n{_INCLUDE.sub("", block.text)}'
            code += f"if (wanted_line == {block.line}) return sk::synchronize(), 0;"
            if block.stands_apart:
                body.append(f"if (wanted_line == {block.line}) {{\n{code}\n}}")
            else:
                body.append(f"{{\n{code}")
                depth += 1
        body.append("}" * depth)
    return "\n".join(
        [
            *dict.fromkeys(includes),
            '#include "names.hpp"',
            "int main(int, char** argv) {",
            "const std::string page_name = argv[1];",
            "const int wanted_line = std::stoi(argv[2]);",
            *body,
            "return 1;\n}\n",
        ]
    )


def python_script(page: Page, last: Block) -> str:
    """That block and those before it whose names it may use, each on its own lines of the page."""
    script = ""
    for block in page.code("python"):
        if block is last or (block.line < last.line and not block.stands_apart):
            script += "\n" * (block.line - script.count("\n")) + block.text
    return script
