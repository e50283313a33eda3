"""Entry points and plugin objects to named components."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.metadata import entry_points
from typing import Any, Literal

import pluggy
from attrs import Factory, define, evolve, frozen

from saywell import hookspecs
from saywell.components import Component, Provider
from saywell.errors import ConfigurationError, PluginError, suggest

logger = logging.getLogger("saywell")

HOOKS = tuple(name for name in vars(hookspecs) if name.startswith("saywell_"))
BUILT_IN = "saywell"


@define(kw_only=True)
class PluginInfo:
    name: str
    distribution: str
    status: Literal["enabled", "installed", "disabled"]
    error: str | None = None
    provides: list[tuple[str, str]] = Factory(list)
    """Pairs of a kind, which is a hook's name without `saywell_`, and a component's name."""

    def __str__(self) -> str:
        return f"plugin {self.name!r} ({self.distribution})"


@frozen
class Registration:
    kind: str
    component: Any
    plugin: PluginInfo

    @property
    def name(self) -> str:
        return str(self.component.name)

    def __str__(self) -> str:
        return f"{_noun(self.kind)} {self.name!r} from {self.plugin}"


class Registry:
    """The plugins of one server, and what they offer. Built-ins load first, then others, then objects."""

    def __init__(self, plugins: Sequence[object] = (), disable: Sequence[str] = ()) -> None:
        self.plugins: list[PluginInfo] = []
        self._manager = pluggy.PluginManager("saywell")
        self._manager.add_hookspecs(hookspecs)
        self._kinds: dict[str, dict[str, Registration]] = {h.removeprefix("saywell_"): {} for h in HOOKS}
        self._enable = [plugin for plugin in plugins if isinstance(plugin, str)]
        self._disable = disable
        self._clashes: list[str] = []
        self._offers: list[Registration] = []
        self._loaded: dict[int, PluginInfo] = {}

        found = [
            (point.dist.name if point.dist else "unknown", point) for point in entry_points(group="saywell")
        ]
        for distribution, point in sorted(found, key=lambda f: (f[0] != BUILT_IN, f[0], f[1].name)):
            self._add(self._describe(point.name, distribution), point.load)
        for plugin in plugins:
            if id(plugin) in self._loaded:  # an installed plugin, given as its module
                self._loaded[id(plugin)].status = "enabled"
            elif not isinstance(plugin, str):
                name = getattr(plugin, "__name__", type(plugin).__name__)
                info = PluginInfo(name=name, distribution="given in code", status="enabled")
                self._add(info, partial(_instance, plugin))
        # Replacements last, so that the outcome does not depend on what the distributions are called.
        for offer in sorted(self._offers, key=lambda offer: bool(offer.component.replaces)):
            self._register(offer)

    def check(self) -> None:
        """Raise for a fault that must stop start-up, and log those that need not."""
        if not any(plugin.distribution == BUILT_IN for plugin in self.plugins):
            raise PluginError("Saywell's built-in plugins are not registered; reinstall it with pip.")
        plugin_names = {name for p in self.plugins for name in (p.name, p.distribution)}
        component_names = {offer.name for offer in self._offers if offer.plugin.distribution == BUILT_IN}
        for given, known in ((self._enable, plugin_names), (self._disable, plugin_names | component_names)):
            for name in set(given) - known:
                for offer in (offer for offer in self._offers if offer.name == name):
                    raise ConfigurationError(
                        f"The {offer} is not a plugin itself; name its plugin, {offer.plugin.name!r}."
                    )
                raise ConfigurationError(f"No plugin called {name!r} is installed; {suggest(name, known)}")
        if self._clashes:
            raise PluginError(self._clashes[0])
        for plugin in self.plugins:
            if plugin.error and plugin.status == "enabled":
                raise PluginError(f"The {plugin} did not load: {plugin.error}")
            if plugin.error:
                logger.warning("The %s is not in use, and did not load: %s", plugin, plugin.error)

    def all(self, kind: str | None = None) -> list[Registration]:
        kinds = [self._kinds[kind]] if kind else list(self._kinds.values())
        return [registration for named in kinds for registration in named.values()]

    def enabled(self, kind: str) -> list[Registration]:
        return [found for found in self.all(kind) if found.plugin.status == "enabled"]

    def defaults(self, kind: str) -> list[Registration]:
        return [found for found in self.enabled(kind) if found.component.default]

    def find(self, kind: str, name: str) -> Registration:
        if found := self._kinds[kind].get(name):
            return found
        broken = "".join(f" The {p} did not load: {p.error}" for p in self.plugins if p.error)
        error = PluginError if broken else ConfigurationError
        raise error(f"There is no {_noun(kind)} called {name!r}; {suggest(name, self._kinds[kind])}{broken}")

    def choose(self, kind: str, name: str | None) -> Registration:
        """The one that is named, or else the last default, or else the only one from an outside plugin."""
        if name is not None:
            return self.find(kind, name)
        if defaults := self.defaults(kind):
            return defaults[-1]
        match [found for found in self.enabled(kind) if found.plugin.distribution != BUILT_IN]:
            case [only]:
                return only
        choices = suggest("", self._kinds[kind])
        raise ConfigurationError(
            f"No {_noun(kind)} is the default, so name one or enable its plugin; {choices}"
        )

    def _describe(self, name: str, distribution: str) -> PluginInfo:
        info = PluginInfo(name=name, distribution=distribution, status="installed")
        if name in self._disable or distribution in self._disable:
            info.status = "disabled"
        elif distribution == BUILT_IN or name in self._enable or distribution in self._enable:
            info.status = "enabled"
        return info

    def _add(self, info: PluginInfo, load: Callable[[], object]) -> None:
        self.plugins.append(info)
        if info.status == "disabled":
            return
        try:
            offers = list(self._call_hooks(plugin := load(), info))
        except (Exception, SystemExit) as error:
            described = str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
            info.error = described if described.endswith((".", "?")) else f"{described}."
            return
        self._loaded[id(plugin)] = info
        self._offers += offers
        info.provides += [(offer.kind, offer.name) for offer in offers]

    def _call_hooks(self, plugin: object, info: PluginInfo) -> Iterator[Registration]:
        # Checked here, not by `check_pending`, which would blame every later plugin for this one's slip.
        for name in dir(plugin):
            marked = self._manager.parse_hookimpl_opts(plugin, name)
            if marked is not None and (hook_name := marked.get("specname") or name) not in HOOKS:
                raise PluginError(f"{hook_name} is not a hook; {suggest(hook_name, HOOKS)}")
            if marked is None and name in HOOKS:
                raise PluginError(f"{name} lacks the @hookimpl decorator")
        self._manager.register(plugin, name=f"{len(self.plugins)}:{info.name}")
        hooks = self._manager.get_hookcallers(plugin) or ()
        if not hooks and info.distribution != BUILT_IN:
            raise PluginError("it has no function marked @hookimpl, so it provides nothing")
        for hook in hooks:
            for implementation in hook.get_hookimpls():
                if implementation.plugin is plugin:
                    for component in _components(hook.name, implementation.function):
                        yield Registration(hook.name.removeprefix("saywell_"), component, info)

    def _register(self, new: Registration) -> None:
        named = self._kinds[new.kind]
        old = named.get(new.name)
        if new.name in self._disable and new.plugin.distribution == BUILT_IN:
            return
        if old is None:
            named[new.name] = new
        elif not new.component.replaces:
            self._clash(new, old, "rename it, declare it with replaces=True, or leave one out")
        elif new.plugin.status != "enabled":
            return
        elif old.component.replaces and old.plugin.status == "enabled":
            self._clash(new, old, "both replace it, so leave one out")
        else:
            component = evolve(new.component, default=new.component.default or old.component.default)
            named[new.name] = evolve(new, component=component)

    def _clash(self, new: Registration, old: Registration, fix: str) -> None:
        same = f"has the same name as one from {old.plugin}"
        new.plugin.error = f"its {_noun(new.kind)} {new.name!r} {same}."
        self._clashes.append(f"The {new} {same}; {fix} with Server(disable=[...]).")


def _components(hook: str, implementation: Any) -> list[Any]:
    if inspect.iscoroutinefunction(implementation) or inspect.isasyncgenfunction(implementation):
        raise PluginError(f"{hook} is async, but hooks are plain functions that yield factories")
    expected = Provider if hook == "saywell_route_models" else Component
    result = implementation()
    components = list(result) if isinstance(result, Iterable) else [None]
    if not all(isinstance(component, expected) for component in components):
        raise PluginError(f"{hook} must yield {expected.__name__} objects, or return a list of them")
    return components


def _instance(plugin: object) -> object:
    return plugin() if isinstance(plugin, type) else plugin


def _noun(kind: str) -> str:
    irregular = {"route_models": "provider", "default_prompts": "set of default prompts"}
    return irregular.get(kind) or kind.removesuffix("s").replace("_", " ")


def installed_plugins() -> list[PluginInfo]:
    """Every plugin that a server would find, whether or not it loads."""
    return Registry().plugins
