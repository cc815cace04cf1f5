"""The two servers that ours is timed against: `echo`, or `plain SPACY_MODEL`."""

import sys
from collections.abc import Callable

import msgspec
import zmq
from rig import ANY_PORT


def plain_build(spacy_model: str) -> Callable[[bytes], bytes]:
    """The paper's method as one would first write it: spaCy, then hmmlearn on each trigram."""
    import numpy as np
    import spacy
    from hmmlearn.hmm import CategoricalHMM

    from agent_nod.scoring.hmm import POS_CODES, SYMBOL_COUNT
    from agent_nod.scoring.model import NodModel
    from agent_nod.text.analysis import SHIPPED

    nlp = spacy.load(spacy_model, exclude=["ner", "lemmatizer"])
    pair, models = NodModel.load(SHIPPED / "nods").hmms, []
    for hmm in (pair.nod, pair.not_nod):
        model = CategoricalHMM(len(hmm.start), n_features=SYMBOL_COUNT)
        model.startprob_, model.transmat_ = hmm.start, hmm.transition
        model.emissionprob_ = hmm.emission.T.copy()
        models.append(model)

    def answer(message: bytes) -> bytes:
        doc = nlp(msgspec.msgpack.decode(message)["text"])
        np_starts = {chunk.start for chunk in doc.noun_chunks}
        codes = [
            64 * POS_CODES.get(t.pos_, 0) + 8 * bool(t.is_sent_start) + 4 * (t.i in np_starts)
            for t in doc
            if not t.is_punct
        ]
        trigrams = (np.array(codes[i : i + 3])[:, None] for i in range(len(codes) - 2))
        nods = [models[0].score(trigram) > models[1].score(trigram) for trigram in trigrams]
        return msgspec.msgpack.encode({"nods": list(map(bool, nods))})

    return answer


def main() -> None:
    answer = plain_build(sys.argv[2]) if sys.argv[1] == "plain" else bytes
    socket = zmq.Context().socket(zmq.ROUTER)
    socket.bind(ANY_PORT)
    print(socket.getsockopt_string(zmq.LAST_ENDPOINT), file=sys.stderr, flush=True)
    while True:
        client, message = socket.recv_multipart()
        socket.send_multipart([client, answer(message)])


if __name__ == "__main__":
    main()
