"""Response templates: sandboxed Jinja, in which a placeholder that cannot be filled stays as written."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import jinja2
from attrs import frozen
from jinja2 import meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from saywell.contracts import TemplateFilter
from saywell.errors import ConfigurationError, suggest

_SYNTAX = re.compile(r"\{[{%#]")
_MAX_REPEAT = 1_000
_PARSER = jinja2.Environment()


@frozen
class Rendered:
    text: str
    complete: bool = True


class _Absent(jinja2.ChainableUndefined):
    """False in a test, and an error wherever it would become text."""

    __slots__ = ()
    __str__ = __repr__ = __iter__ = __len__ = jinja2.Undefined._fail_with_undefined_error


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A key comes before a method, so that `order.items` is the order's items.
        found = (
            obj[attribute]
            if isinstance(obj, Mapping) and attribute in obj
            else super().getattr(obj, attribute)
        )
        return _Absent(name=attribute) if found is None else found

    def getitem(self, obj: Any, argument: Any) -> Any:
        found = super().getitem(obj, argument)
        return _Absent(name=str(argument)) if found is None else found

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        grows = operator == "**" or any(isinstance(side, str | list | tuple) for side in (left, right))
        if grows and any(isinstance(side, int) and side > _MAX_REPEAT for side in (left, right)):
            raise OverflowError(operator)
        return super().call_binop(context, operator, left, right)


def _as_text(value: Any) -> Any:
    if value is None or callable(value):
        raise jinja2.UndefinedError
    return value


class Templates:
    def __init__(self, filters: Mapping[str, TemplateFilter]) -> None:
        self._sandbox = _Sandbox(undefined=_Absent, keep_trailing_newline=True, finalize=_as_text)
        self._sandbox.globals = {"range": self._sandbox.globals["range"]}
        self._sandbox.filters.update({name: _with_locale(function) for name, function in filters.items()})
        self._compile = lru_cache(maxsize=4096)(self._compile_anew)

    def placeholders(self, template: str) -> tuple[str, ...]:
        """The fields that a template uses with no default. Raises if it is broken."""
        if not _SYNTAX.search(template):
            return ()
        try:
            tree = self._sandbox.parse(template)
            self._refuse_what_cannot_render(tree)
            binds_names = any(name.ctx != "load" for name in tree.find_all(nodes.Name))
            outside = meta.find_undeclared_variables(tree) if binds_names else None
        except (jinja2.TemplateSyntaxError, RecursionError) as error:
            raise ConfigurationError(_fault(template, error)) from None
        tested = {
            _path(test.node) for test in tree.find_all(nodes.Test) if test.name in ("defined", "undefined")
        }
        paths = (
            path
            for path in _required_paths(tree)
            if (outside is None or path.partition(".")[0] in outside)
            and not any(f"{path}.".startswith(f"{guard}.") for guard in tested)
        )
        return tuple(dict.fromkeys(paths))

    def render(self, template: str, fields: Mapping[str, Any], locale: str | None) -> Rendered:
        if not _SYNTAX.search(template):
            return Rendered(template)
        unfilled = []

        def slot(number: int, caller: Callable[[], str]) -> str:
            try:
                return caller()
            except Exception:
                unfilled.append(number)
                return sources[number]

        try:
            compiled, sources = self._compile(template)
            return Rendered(compiled.render({**fields, "_slot": slot, "_locale": locale}), not unfilled)
        except Exception:
            return Rendered(template, complete=False)

    def look_up(self, fields: Mapping[str, Any], path: str) -> Any:
        """A field, which may be dotted, or None if it is absent."""
        root, *rest = path.split(".")
        value = fields.get(root)
        for name in rest:
            if value is None or isinstance(value, _Absent):
                return None
            is_index = name.isdecimal() and not (isinstance(value, Mapping) and name in value)
            value = (
                self._sandbox.getitem(value, int(name)) if is_index else self._sandbox.getattr(value, name)
            )
        return None if isinstance(value, _Absent) or callable(value) else value

    def _refuse_what_cannot_render(self, tree: nodes.Template) -> None:
        for node in tree.find_all(
            (nodes.Filter, nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
        ):
            if not isinstance(node, nodes.Filter):
                raise jinja2.TemplateSyntaxError("a template cannot use other templates", node.lineno)
            if node.name not in self._sandbox.filters:
                problem = f"there is no filter {node.name!r} ({suggest(node.name, self._sandbox.filters)})"
                raise jinja2.TemplateSyntaxError(problem, node.lineno)

    def _compile_anew(self, template: str) -> tuple[jinja2.Template, list[str]]:
        """Wraps each `{{ ... }}` in a call that can put its source back."""
        sources: list[str] = []
        wrapped: list[str] = []
        start = 0
        for _, token, text in self._sandbox.lex(template):
            if token == "variable_begin":
                wrapped.append(f"{{% call _slot({len(sources)}) %}}")
                start = len(wrapped)
            wrapped.append(text)
            if token == "variable_end":
                sources.append("".join(wrapped[start:]).rstrip())
                wrapped.append("{% endcall %}")
        sandbox = self._sandbox.overlay(newline_sequence="\r\n") if "\r\n" in template else self._sandbox
        return sandbox.from_string("".join(wrapped)), sources


def _with_locale(function: TemplateFilter) -> Callable[..., Any]:
    @jinja2.pass_context
    def apply(context: Context, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, _Absent):
            return value
        return function(value, *args, **{"locale": context["_locale"], **kwargs})

    return apply


def _path(node: nodes.Node) -> str | None:
    match node:
        case nodes.Name(ctx="load"):
            return node.name
        case nodes.Getattr(attr=step) | nodes.Getitem(arg=nodes.Const(value=step)):
            parent = _path(node.node)
            return f"{parent}.{step}" if parent and "." not in str(step) else None
    return None


def _required_paths(node: nodes.Node) -> Iterator[str]:
    if path := _path(node):
        yield path
        return
    match node:
        case nodes.Filter(name="default" | "d") | nodes.Call(node=nodes.Name()):
            children = list(node.iter_child_nodes(exclude=("node",)))
        case nodes.Call(node=nodes.Getattr(node=owner)):
            children = [owner, *node.iter_child_nodes(exclude=("node",))]
        case nodes.Or(right=nodes.Const()):
            children = []
        case _:
            children = list(node.iter_child_nodes())
    for child in children:
        yield from _required_paths(child)


def template_fault(template: str) -> str | None:
    """What is wrong with a template's syntax. Its filters are checked only once it is on an agent."""
    try:
        if _SYNTAX.search(template):
            _PARSER.parse(template)
    except (jinja2.TemplateSyntaxError, RecursionError) as error:
        return _fault(template, error)
    return None


def _fault(template: str, error: Exception) -> str:
    excerpt = repr(template if len(template) <= 60 else f"{template[:57]}...")
    if not isinstance(error, jinja2.TemplateSyntaxError):
        return f"The template {excerpt} is nested too deeply."
    problem = str(error.message).rstrip(".")
    return f"Fix the template {excerpt}, which does not parse on line {error.lineno}: {problem}."
