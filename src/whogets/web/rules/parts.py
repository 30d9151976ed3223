"""The few kinds of control that every rule is made of.

A part shows a rule as the file has it, and takes what was posted back to a rule. It gives the
very same rule back unless the user changed it. A half-filled rule is written too, in a form that
the library would refuse, so the file's text stays the only copy.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, TypeAlias

from werkzeug.datastructures import MultiDict

Posted: TypeAlias = MultiDict[str, str]
CANNOT_SHOW = (AttributeError, LookupError, TypeError, ValueError)
"""What a `read` raises for a rule that its controls can't say. Such a rule is left alone."""


def _same(value: Any) -> Any:
    return value


def _none(_: Any) -> Iterable[str]:
    return ()


def text_of(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError(value)
    return "" if value is None else str(value)


def unbroken(text: str) -> str:
    """A browser drops or respells a control's line breaks, and that is no edit."""
    return "".join(text.splitlines())


def or_none(text: str) -> str | None:
    return text.strip() or None


@dataclass
class View:
    """A part as one page shows it."""

    part: "Part"
    name: str
    """Of its control. It is spelt as the library spells the key of a rule: `pool[2].seats`."""
    held: Any = None
    """What its controls hold. None if they can't show the rule."""
    inner: list["View"] = field(default_factory=list)
    blanks: list["View"] = field(default_factory=list)
    """For a list, an empty entry of each kind."""
    is_set: bool = False

    def walk(self) -> Iterator["View"]:
        yield self
        for view in self.inner:
            yield from view.walk()

    def mistakes(self) -> Iterator[str]:
        if self.held is None:
            return
        if self.part.needed and not self.is_set:
            yield f"“{self.part.label}” is empty. Fill it in, or remove what it belongs to."
        yield from self.part.check(self.held)


@dataclass(frozen=True)
class Part:
    shape: ClassVar[str]
    key: str
    """In the table that holds it. One part of a group may have none, and go by the group's."""
    label: str
    hint: str = ""
    _: KW_ONLY
    read: Callable[[Any], Any] = _same
    """From the rule, or None, to what the controls hold."""
    write: Callable[[Any], Any] = _same
    """And back. None leaves the rule out."""
    check: Callable[[Any], Iterable[str]] = _none
    """Mistakes that the library would refuse too, but in the words of a rules file."""
    needed: bool = False
    rare: bool = False
    """Folded away, unless it is in use."""

    def view(self, name: str, rule: Any) -> View:
        try:
            view = View(self, name, self._held(rule), is_set=self._is_set(rule))
        except CANNOT_SHOW:
            return View(self, name, is_set=True)
        self._fill(view)
        return view

    def edited(self, posted: Posted, name: str, rule: Any) -> Any:
        try:
            held = self._held(rule)
        except CANNOT_SHOW:
            return rule
        sent = self._sent(posted, name, held)
        return rule if sent == held else self._written(sent)

    def _held(self, rule: Any) -> Any:
        return self.read(rule)

    def _is_set(self, rule: Any) -> bool:
        return bool(self._held(rule) != self._held(None))

    def _written(self, held: Any) -> Any:
        return self.write(held)

    def _fill(self, view: View) -> None:
        """Give it the views of its own parts."""

    def _sent(self, posted: Posted, name: str, held: Any) -> Any:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Text(Part):
    shape = "text"
    read: Callable[[Any], Any] = text_of
    write: Callable[[Any], Any] = or_none
    offers: str = ""
    """The names to suggest: those of the `applicants`, `values`, `programmes` or `pools`."""

    def _sent(self, posted: Posted, name: str, held: Any) -> Any:
        sent = posted.get(name, held)
        return held if unbroken(sent) == unbroken(held) else sent


@dataclass(frozen=True, kw_only=True)
class Choice(Text):
    shape = "choice"
    options: Mapping[str, str] = field(default_factory=lambda: {"": "(none)"})
    """Each value and its words, before the names that it `offers`. The first is the default."""
    hides: Mapping[str, str] = field(default_factory=dict)
    """For some values, the controls beside it that mean nothing then. See rules.css."""

    @property
    def default(self) -> str:
        return next(iter(self.options))

    def _held(self, rule: Any) -> Any:
        return self.default if rule is None else self.read(rule)

    def _written(self, held: Any) -> Any:
        return None if held == self.default else self.write(held)


@dataclass(frozen=True, kw_only=True)
class Ticks(Part):
    """Any number of names."""

    shape = "ticks"
    offers: str

    def _held(self, rule: Any) -> Any:
        return [text_of(name) for name in _listed(rule)]

    def _written(self, held: Any) -> Any:
        return held or None

    def _sent(self, posted: Posted, name: str, held: Any) -> Any:
        ticked = [each for each in posted.getlist(name) if each]
        return ticked if name in posted and set(ticked) != set(held) else held


@dataclass(frozen=True, kw_only=True)
class Group(Part):
    """Several controls, which hold a table."""

    shape = "group"
    parts: tuple[Part, ...]

    def _held(self, rule: Any) -> Any:
        return {**(self.read(rule) or {})}

    def _fill(self, view: View) -> None:
        view.inner = [
            part.view(_name(view.name, part), view.held.get(part.key)) for part in self.parts
        ]

    def _sent(self, posted: Posted, name: str, held: Any) -> Any:
        table = dict(held)
        for part in self.parts:
            rule = part.edited(posted, _name(name, part), held.get(part.key))
            if rule != held.get(part.key):
                table[part.key] = rule
        return {key: rule for key, rule in table.items() if rule is not None}


@dataclass(frozen=True, kw_only=True)
class Entries(Part):
    """A list that can be added to. The page posts its entries' names, in order, as `name[]`."""

    shape = "entries"
    kinds: tuple[Group, ...]
    """An entry is of the first that can show it. Each one's label follows "Add"."""
    noun: str
    """With its number, what the page calls an entry."""
    ordered: bool = False
    starts_open: bool = False
    """Whether an empty list shows a line to fill in, rather than only the way to add one."""

    @property
    def is_short(self) -> bool:
        """Whether an entry is one line of controls, with no list inside it."""
        return all(isinstance(part, Text) for kind in self.kinds for part in kind.parts)

    def _held(self, rule: Any) -> Any:
        return list(_listed(self.read(rule)))

    def _written(self, held: Any) -> Any:
        rule = self.write(held)
        return None if self.write is _same and not rule else rule

    def _fill(self, view: View) -> None:
        view.inner = [self._view(f"{view.name}[{n}]", e) for n, e in enumerate(view.held, 1)]
        view.blanks = [
            kind.view(f"{view.name}[new {n}]", None) for n, kind in enumerate(self.kinds)
        ]

    def _view(self, name: str, entry: Any) -> View:
        views = [kind.view(name, entry) for kind in self.kinds]
        return next((view for view in views if view.held is not None), views[0])

    def _sent(self, posted: Posted, name: str, held: Any) -> Any:
        if f"{name}[]" not in posted:
            return held
        shown = {f"{name}[{number}]": entry for number, entry in enumerate(held, 1)}
        names = [each for each in posted.getlist(f"{name}[]") if each]
        if posted.get("move-up") in names[1:]:
            place = names.index(posted["move-up"])
            names.insert(place - 1, names.pop(place))
        entries = []
        for each in names:
            if each == posted.get("remove-entry"):
                continue
            if each in shown:
                kind = self._view(each, shown[each]).part
                entries.append(kind.edited(posted, each, shown[each]))
            for number, kind in enumerate(self.kinds):
                # The script names further ones `[new 0+1]`, and so on.
                if each.startswith((f"{name}[new {number}]", f"{name}[new {number}+")):
                    entries.append(kind.edited(posted, each, None))
        return [entry for entry in entries if entry is not None]


def _name(group: str, part: Part) -> str:
    return f"{group}.{part.key}" if part.key else group


def _listed(rule: Any) -> list[Any]:
    if not isinstance(rule, list | None):
        raise TypeError(rule)
    return rule or []
