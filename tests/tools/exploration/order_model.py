"""Every execution that the standard allows for a small program, found by brute force. observer.c runs the program."""

from itertools import combinations
from typing import NamedTuple

ANY = -1
COLLECTIVES = ("barrier", "bcast", "reduce")


class Step(NamedTuple):
    action: str
    peer: int = 0
    tag: int = 0
    value: int = 0


class Operation(NamedTuple):
    """A send or a receive that has not been matched. `place` is its rank and the index of its step."""
    place: tuple
    source: int
    destination: int
    tag: int
    value: int = 0


class Rank(NamedTuple):
    next: int = 0
    # The current step has started its send or receive.
    is_waiting: bool = False
    # The steps that have started requests, and those of them that the rank has not completed.
    requests: tuple = ()
    active: frozenset = frozenset()
    last_source: int = 0
    observed: tuple = ()


class State(NamedTuple):
    ranks: tuple
    sends: frozenset = frozenset()
    receives: frozenset = frozenset()
    # Pairs of a place and the send that it has been matched in.
    matched: frozenset = frozenset()
    counter: int = 0


def matches(receive, send):
    return receive.destination == send.destination and receive.source in (ANY, send.source) and receive.tag in (
        ANY, send.tag)


def matchable_sends(state, receive):
    """Neither a message nor a receive overtakes an earlier one."""
    for send in state.sends:
        has_earlier_send = any(other.source == send.source and other.place < send.place and matches(receive, other)
                               for other in state.sends)
        has_earlier_receive = any(other.place < receive.place and matches(other, send) for other in state.receives)
        if matches(receive, send) and not has_earlier_send and not has_earlier_receive:
            yield send


class Model:
    """Moves come with a flag that says whether MPI may refuse them, as it may refuse to buffer."""

    def __init__(self, program):
        self.program = program
        self.outcomes = set()
        self.can_deadlock = False
        start = State(tuple(Rank() for _ in program))
        seen, open_states = {start}, [start]
        while open_states:
            state = open_states.pop()
            moves = list(self.moves(state))
            if all(rank.next == len(steps) for rank, steps in zip(state.ranks, program)):
                self.outcomes.add(tuple(rank.observed for rank in state.ranks))
            elif all(is_optional for _, is_optional in moves):
                self.can_deadlock = True
            new_states = {following for following, _ in moves} - seen
            seen |= new_states
            open_states += new_states

    def moves(self, state):
        for receive in state.receives:
            for send in matchable_sends(state, receive):
                matched = state.matched | {(receive.place, send), (send.place, send)}
                yield state._replace(sends=state.sends - {send}, receives=state.receives - {receive},
                                     matched=matched), False
        for number, rank in enumerate(state.ranks):
            if rank.next < len(self.program[number]):
                yield from Turn(self.program, state, number).moves()


class Turn:
    """The moves of one rank in one state."""

    def __init__(self, program, state, number):
        self.program, self.state, self.number = program, state, number
        self.rank = state.ranks[number]
        self.step = program[number][self.rank.next]
        self.place = (number, self.rank.next)
        self.matched = {place[1]: send for place, send in state.matched if place[0] == number}

    def changed(self, state, observed=(), **fields):
        rank = self.rank._replace(observed=self.rank.observed + tuple(observed), **fields)
        return state._replace(ranks=(*state.ranks[:self.number], rank, *state.ranks[self.number + 1:]))

    def finished(self, observed=(), state=None, **fields):
        return self.changed(state or self.state, observed, next=self.rank.next + 1, is_waiting=False, **fields)

    def with_send(self):
        destination = self.rank.last_source if self.step.action == "answer" else self.step.peer
        send = Operation(self.place, self.number, destination, self.step.tag, self.step.value)
        return self.state._replace(sends=self.state.sends | {send})

    def receive(self):
        return Operation(self.place, self.step.peer, self.number, self.step.tag)

    def with_receive(self, **fields):
        return self.state._replace(receives=self.state.receives | {self.receive()._replace(**fields)})

    def moves(self):
        action = self.step.action
        if self.rank.is_waiting:
            yield from self.end_blocking_call()
        elif action in ("bsend", "answer"):
            yield self.finished(state=self.with_send()), False
        elif action in ("send", "ssend", "recv"):
            yield self.changed(self.with_receive() if action == "recv" else self.with_send(), is_waiting=True), False
        elif action in ("isend", "issend", "irecv"):
            state = self.with_receive() if action == "irecv" else self.with_send()
            requests, active = (*self.rank.requests, self.rank.next), self.rank.active | {self.rank.next}
            yield self.finished(state=state, requests=requests, active=active), False
        elif action in ("probe", "iprobe"):
            yield from self.probe()
        elif action in ("fetch", "lock"):
            yield self.finished([self.state.counter], self.state._replace(counter=self.state.counter + 1)), False
        elif action in COLLECTIVES:
            yield from self.leave_collective()
        else:
            yield from self.complete()

    def end_blocking_call(self):
        send = self.matched.get(self.rank.next)
        if self.step.action == "send" or (self.step.action == "ssend" and send):
            yield self.finished(), not send
        elif send:
            yield self.finished([send.value], last_source=send.source), False

    def probe(self):
        is_poll = self.step.action == "iprobe"
        for send in matchable_sends(self.state, self.receive()):
            observed = [send.source] if is_poll else []
            yield self.changed(self.with_receive(source=send.source), observed, is_waiting=True), False
        if is_poll:
            yield self.changed(self.with_receive(), [-1], is_waiting=True), False

    def leave_collective(self):
        def collectives(steps):
            return sum(step.action in COLLECTIVES for step in steps)

        own = collectives(self.program[self.number][:self.rank.next + 1])
        entered = [collectives(steps[:rank.next + 1]) >= own for steps, rank in zip(self.program, self.state.ranks)]
        has_data = {"barrier": all(entered), "bcast": entered[self.step.peer],
                    "reduce": all(entered) or self.number != self.step.peer}
        if has_data[self.step.action]:
            yield self.finished(), not all(entered)

    def complete(self):
        steps, active = self.program[self.number], self.rank.active
        possible = [each for each in sorted(active) if each in self.matched or steps[each].action == "isend"]

        def completing(chosen, observed):
            return self.finished(observed, active=active - set(chosen)), not self.matched.keys() >= set(chosen)

        if self.step.action in ("waitany", "waitsome"):
            for size in range(1, 2 if self.step.action == "waitany" else len(possible) + 1):
                for chosen in combinations(possible, size):
                    yield completing(chosen, map(self.rank.requests.index, chosen))
        elif len(possible) == len(active) and self.step.action == "testall":
            yield completing(active, [1])
        elif len(possible) == len(active):
            yield completing(active, [self.matched.get(each, steps[each]).value for each in self.rank.requests])
        if self.step.action == "testall":
            yield self.finished([0]), False
