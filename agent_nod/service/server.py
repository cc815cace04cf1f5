"""The loop that answers requests and publishes events, on one thread."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Self

import zmq

from agent_nod.planning.planner import NodPlanner
from agent_nod.service.backlog import Backlog, Job
from agent_nod.service.dispatcher import Dispatcher
from agent_nod.service.sockets import Sockets
from agent_nod_bridge import InputError, messages

log = logging.getLogger(__name__)

# Seconds of one agent's work before the next request is looked at. The first fits a sentence.
FIRST_SLICE, LATER_SLICE = 0.003, 0.0003
IDLE_MILLISECONDS = 200

_MORE = int(zmq.SNDMORE)  # pyzmq's enums cost a microsecond each time they are used


class Server:
    """Binds at once; a port of `*` picks a free one, which `endpoint` then names.

    An agent's requests are answered in order. A long one is worked on in slices, between which
    other agents are served.
    """

    def __init__(
        self,
        planner: NodPlanner,
        bind: str = messages.DEFAULT_SERVER,
        publish: str = messages.DEFAULT_EVENTS,
        *,
        keys: Path | None = None,
        insecure: bool = False,
    ) -> None:
        self._dispatcher = Dispatcher(planner)
        self._sockets = Sockets(bind, publish, keys, insecure)
        self.endpoint = self._sockets.requests.getsockopt_string(zmq.LAST_ENDPOINT)
        self.events_endpoint = self._sockets.events.getsockopt_string(zmq.LAST_ENDPOINT)
        self._backlog = Backlog()
        self._stopping = False

    def run(self) -> None:
        """Serve until `stop`, then close the sockets."""
        requests, waiting, next_sweep = self._sockets.requests, self._backlog.queues, 0.0
        try:
            while not self._stopping:
                for socket, _ in self._sockets.readable(0 if waiting else IDLE_MILLISECONDS):
                    self._receive() if socket is requests else self._greet()
                if waiting:
                    self._resume()
                if (now := perf_counter()) > next_sweep:
                    next_sweep = now + 0.05
                    self._dispatcher.streams.expire_unnamed()
                    self._publish()
        finally:
            self._sockets.close()

    def stop(self) -> None:
        """Safe from a signal handler or another thread."""
        self._stopping = True

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Serve from a background thread for the length of a `with` block."""
        thread = threading.Thread(target=self.run, name="agent-nod-server", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self.stop()
            thread.join()

    def _receive(self) -> None:
        frames = [self._sockets.requests.recv(copy=False)]
        while frames[-1].more:
            frames.append(self._sockets.requests.recv(copy=False))
        *route, data = [frame.bytes for frame in frames]
        arrived = perf_counter()
        try:
            request = messages.decode_request(data)
            job = Job(
                route,
                request.agent,
                request.id,
                self._dispatcher.handle(request),
                len(data),
                arrived,
            )
            self._backlog.check_room(job)
            if job.agent in self._backlog.queues or not self._advance(job, arrived + FIRST_SLICE):
                self._backlog.add(job)
        except InputError as error:
            self._reply(route, messages.refusal(data, error.code, str(error)), arrived)

    def _resume(self) -> None:
        deadline = perf_counter() + LATER_SLICE
        jobs = self._backlog.next_queue()
        while jobs and self._advance(jobs[0], deadline):
            self._backlog.remove_first(jobs[0].agent)

    def _advance(self, job: Job, deadline: float) -> bool:
        """Work on a job until the deadline; return whether it has been answered."""
        try:
            while perf_counter() < deadline:
                next(job.work)
            return False
        except StopIteration as done:
            reply = done.value
        except InputError as error:
            reply = job.refusal(error.code, str(error))
        except Exception as error:
            # The error's own message could quote the utterance, so it stays out of the log.
            where = "".join(traceback.format_tb(error.__traceback__))
            log.error("a request raised %s\n%s", type(error).__name__, where)
            reply = job.refusal("internal", "a fault in the server stopped this; see its log")
        self._reply(job.route, reply, job.arrived)
        self._publish()
        return True

    def _reply(self, route: list[bytes], reply: messages.Reply, arrived: float) -> None:
        for frame in route:
            self._sockets.requests.send(frame, _MORE)
        self._sockets.requests.send(messages.encode(reply))
        self._dispatcher.counts["requests"] += 1
        self._dispatcher.latencies.append(seconds := perf_counter() - arrived)
        if isinstance(reply, messages.Error):
            self._dispatcher.refusals.add(reply.code)
        log.debug("sent a %s in %.2f ms", reply.__struct_config__.tag, 1000 * seconds)

    def _publish(self) -> None:
        while self._dispatcher.outbox:
            event = self._dispatcher.outbox.popleft()
            self._dispatcher.number(event)
            self._send_event(messages.topic(event.agent), event)

    def _greet(self) -> None:
        subscription = self._sockets.events.recv()
        if subscription[:1] == b"\x01":
            welcome = messages.Welcome(v=messages.VERSION, run=self._dispatcher.run)
            self._send_event(subscription[1:], welcome)

    def _send_event(self, topic: bytes, event: messages.Event) -> None:
        self._sockets.events.send(topic, _MORE)
        self._sockets.events.send(messages.encode(event))
