import msgpack
import pytest
import zmq


class Wire:
    """A client that shares no code with the project."""

    def __init__(self, socket):
        self.socket = socket

    def send(self, **fields):
        self.socket.send(msgpack.packb({"v": 1, "type": "speak", **fields}))

    def receive(self):
        return msgpack.unpackb(self.socket.recv_multipart()[-1])

    def ask(self, **fields):
        self.send(**fields)
        return self.receive()


@pytest.fixture
def connect():
    context = zmq.Context()
    sockets = []

    def open_wire(endpoint, kind=zmq.DEALER, topic=None):
        sockets.append(socket := context.socket(kind))
        socket.rcvtimeo = 20_000
        if topic is not None:
            socket.subscribe(topic)
        socket.connect(endpoint)
        return Wire(socket)

    yield open_wire
    context.destroy(linger=0)


@pytest.fixture
def wire(server, connect):
    return connect(server.endpoint)


@pytest.fixture
def events(server, connect):
    subscriber = connect(server.events_endpoint, zmq.SUB, b"default/")
    assert subscriber.receive()["type"] == "welcome"
    return subscriber
