"""What each control of a task's form offers, and what it holds."""

from functools import cached_property

from whogets.web.calling import has_holders, lacks_earlier_round
from whogets.web.controls import Field, Slot
from whogets.web.jobs import EARLIER, RESPONSES
from whogets.web.rules.page import RulesPage
from whogets.web.rules.starting import can_put_back
from whogets.web.task import Task


class Form:
    def __init__(self, task: Task) -> None:
        self._task, self.rules = task, task.rules

    @cached_property
    def rules_page(self) -> RulesPage:
        task = self._task
        return RulesPage(task.job.name, self.rules, task.headers, task.problems, task.found_ranking)

    @property
    def can_put_back_rules(self) -> bool:
        return can_put_back(self._task.work.inputs)

    @property
    def rare_slots(self) -> list[Slot]:
        """Those to fold away, so that a newcomer sees only the files that they need."""
        task = self._task
        in_use = set(task.uploads)
        if has_holders(task.work.inputs):
            in_use.add(RESPONSES.key)
        if lacks_earlier_round(task.work.inputs):
            in_use.add(EARLIER.key)
        rare = [slot for slot in task.job.slots if not slot.required and slot.key not in in_use]
        return rare if len(rare) > 1 else []

    def value(self, field: Field) -> str | list[str]:
        if self._task.job.has_rules:
            return self.rules.value(field)
        return self._task.typed.get(field.key, field.default)
