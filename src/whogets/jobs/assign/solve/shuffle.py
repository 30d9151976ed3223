"""The draw: everything gets a new number by the seed, and the search sees only those."""

from dataclasses import replace

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.assign.solve.instance import ConflictError, Instance, LastResort, Limit, Seats
from whogets.jobs.assign.solve.seats import in_order, some


class Shuffle:
    """Each array has the old numbers, in the new order."""

    def __init__(self, instance: Instance, seed: int) -> None:
        random = np.random.default_rng(seed)
        self._people = random.permutation(len(instance.each))
        self._programmes = random.permutation(len(instance.seats))
        self._limits = random.permutation(len(instance.limits))
        clashes = random.permutation(len(instance.clashes))
        person_now, programme_now = np.argsort(self._people), np.argsort(self._programmes)

        def renumbered(seats: Seats) -> Seats:
            person, programme, rank = (column.astype(np.int64) for column in seats)
            return Seats(person_now[person], programme_now[programme], rank)

        def set_of(programmes: Ints) -> Ints:
            return np.unique(programme_now[programmes.astype(np.int64)])

        def limit_of(limit: Limit) -> Limit:
            counts = None if limit.counts is None else limit.counts[self._people]
            return limit._replace(programmes=set_of(limit.programmes), counts=counts)

        held = renumbered(instance.held)
        self._held = np.lexsort((held.programme, held.person))
        last_resort = instance.last_resort
        if last_resort is not None:
            group, is_open = last_resort
            last_resort = LastResort(group[self._people], is_open[:, self._programmes])
        # Numbers larger than could ever be reached are cut down, for the sake of HiGHS's accuracy.
        people, programmes = len(self._people), len(self._programmes)
        self.instance = replace(
            instance,
            each=np.minimum(instance.each.astype(np.int64), programmes)[self._people],
            seats=np.minimum(instance.seats.astype(np.int64), people)[self._programmes],
            minimum=np.minimum(instance.minimum.astype(np.int64), people + 1)[self._programmes],
            listed=in_order(renumbered(instance.listed)),
            held=some(held, self._held),
            clashes=tuple(set_of(instance.clashes[index]) for index in clashes),
            limits=tuple(limit_of(instance.limits[index]) for index in self._limits),
            last_resort=last_resort,
        )

    def seats_as_given(self, seats: Seats) -> Seats:
        person, programme = self._people[seats.person], self._programmes[seats.programme]
        return in_order(Seats(person, programme, seats.rank))

    def conflict_as_given(self, conflict: ConflictError) -> ConflictError:
        return ConflictError(
            sorted(self._programmes[conflict.minimums].tolist()),
            sorted(self._limits[conflict.limits].tolist()),
            sorted(self._held[conflict.held].tolist()),
        )
