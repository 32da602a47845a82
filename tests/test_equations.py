"""Each model's fast forward pass equals a plain loop over its paper's equations, in float32.

The loops take one unpadded example at a time, and share only the weights with the library.
"""

import math

import pytest
import torch
from helpers import fixed_model, logits_of, small, tiny_split
from torch import nn

from absa_lib.models import MODELS
from absa_lib.models.setup import Setup

SPLIT = tiny_split()


def encode(model, sentence):
    ours = model.encoder.lstm
    lstm = nn.LSTM(ours.forwards.input_size, ours.forwards.hidden_size, bidirectional=True)
    reverse = {f"{name}_reverse": weight for name, weight in ours.backwards.state_dict().items()}
    lstm.load_state_dict(ours.forwards.state_dict() | reverse)
    vectors = SPLIT.vocabulary.vectors[SPLIT.vocabulary.rows(sentence.words)]
    return lstm(torch.tensor(vectors).float())[0]


def matrix(n, entry):
    return torch.tensor([[float(entry(i, j)) for j in range(n)] for i in range(n)])


def tree_of(sentence):
    heads = sentence.heads
    return matrix(len(heads), lambda i, j: i == j or heads[i] == j or heads[j] == i)


def distance(heads, i, j):
    def path(word):
        return [word] if word < 0 else [word, *path(heads[word])]

    return next(up + path(j).index(node) for up, node in enumerate(path(i)) if node in path(j))


def asgcn(model, sentence, span):
    h, a, n = encode(model, sentence), tree_of(sentence), len(sentence.words)
    gaps = [max(span[0] - i, i - span[-1], 0) for i in range(n)]
    q = [1 - gap / (n - len(span)) if gap else 0 for gap in gaps]
    g = h
    for layer in model.layers:
        rows = [sum(a[i, j] * q[j] * layer.weight @ g[j] for j in range(n)) for i in range(n)]
        g = (torch.stack(rows) / (1 + a.sum(1, keepdim=True)) + layer.bias).relu()
    return model.classifier((h @ g[span].sum(0)).softmax(0) @ h)


def structured_weights(sentence, span, scored):
    d, n, p_a = tree_of(sentence), len(sentence.words), span[0]
    s = SPLIT.vocabulary.scores[SPLIT.vocabulary.rows(sentence.words)]
    s = s if scored else 0 * s
    pivotal = [i in span or sentence.tags[i] in {"JJ", "RB", "NN", "CC"} for i in range(n)]

    def p(i, j):
        if i in span and j in span:
            return 1
        if i in span or j in span:
            return 1 / (abs((j if i in span else i) - p_a) + 1)
        return 1 / (2 * (abs(i - p_a) + 1)) + 1 / (2 * (abs(j - p_a) + 1))

    def sub(i, j):
        if pivotal[i] and pivotal[j]:
            return 2 - distance(sentence.heads, i, j) / n
        return 1 - distance(sentence.heads, i, j) / n if pivotal[i] or pivotal[j] else 0

    w_adj = matrix(n, lambda i, j: d[i, j] * (p(i, j) + s[i] + s[j] + (i in span or j in span)))
    return w_adj, matrix(n, sub)


def sdtgcn(model, sentence, span):
    config, h = model.config, encode(model, sentence)
    weights = (
        structured_weights(sentence, span, model.config.scores == "lexicon")
        if config.structured
        else [tree_of(sentence)] * 2
    )
    w_adj, w_sub = (w / (1 + w.abs().sum(1, keepdim=True)) for w in weights)

    def aggregate(m, w, x, own):
        gathered = torch.cat([w @ x, own], 1) if config.weighted_aggregation else w @ x
        return (gathered @ m.weight.T + m.bias).relu()

    h_n = h_s = h
    for layer in range(config.depth):
        x = h_n if config.weighted_aggregation else h_s
        h_n = aggregate(model.adjacent[layer], w_adj, x, x)
        h_s = aggregate(model.subadjacent[layer], w_sub, h_n, h_s) if config.subadjacent else h_n
    h_c = torch.stack([row * (i in span) for i, row in enumerate(h_s)])
    memory = h if config.attend_to == "bilstm" else h_c
    beta = torch.stack([sum(row @ other for other in h_c) for row in memory])
    return model.classifier(beta.softmax(0) @ memory)


def rag_tcgcn(model, sentence, span):
    config, channels, h = model.config, model.channels, encode(model, sentence)

    def attend(q, k):
        return (q @ k.T / math.sqrt(k.shape[1])).softmax(1)

    def gcn(name, a):
        x = h
        for layer in channels.gcn[name].layers:
            x = (a @ x @ layer.weight.T + layer.bias).relu()
        return x

    def channel(name):
        if name == "syn":
            return gcn("syn", tree_of(sentence))
        a_se = attend(channels.w_u(h), channels.w_p(h))
        if name == "sem":
            return gcn("sem", a_se)
        first, second = ("syn", "sem") if config.common == "reused" else ("common", "common")
        sy, se = gcn(first, tree_of(sentence)), gcn(second, a_se)
        return (channels.lambda_ * sy + channels.delta * se) / 2

    if config.channels == "three":
        three = torch.cat([channel("syn"), channel("common"), channel("sem")], 1)
        heads = [attend(part, part) @ part for part in three.chunk(config.heads, 1)]
        h_a = model.fusion.w_o(torch.cat(heads, 1))[span].mean(0)
    else:
        h_a = channel(config.channels)[span].mean(0)
    if config.gating:
        q, k, v = model.gate.q(h), model.gate.k(h), model.gate.v(h)
        printed = (q @ k.T / math.sqrt(k.shape[1]) @ v).softmax(1)
        o_att = printed if config.value_in_softmax else attend(q, k) @ v
        h_right = o_att * o_att.sigmoid()
        h_a = h_a + (h_right[span] if config.gate_pooling == "aspect" else h_right).mean(0)
    return model.classifier(h_a)


LOOPS = {"asgcn": asgcn, "sdtgcn": sdtgcn, "rag-tcgcn": rag_tcgcn}
CASES = [
    (name, changes | {"depth": depth})
    for name, readings in {
        "asgcn": [],
        "sdtgcn": [{"attend_to": "masked"}],
        "rag-tcgcn": [
            {"common": "reused"},
            {"value_in_softmax": True},
            {"gate_pooling": "sentence"},
        ],
    }.items()
    for changes in [{}, *MODELS[name].variants.values(), *readings]
    if changes.get("scores") != "shuffled"  # test_models.py checks what those scores are
    for depth in (1, 3)
]


@pytest.mark.parametrize(("name", "changes"), CASES, ids=str)
def test_forward_pass_equals_the_equations(name, changes):
    model = fixed_model(small(Setup.closest(MODELS[name]), **changes), SPLIT)
    sentences = model.view(SPLIT).sentences
    with torch.no_grad():
        expected = [
            LOOPS[name](model, sentences[aspect.sentence], [*range(aspect.start, aspect.stop)])
            for aspect in SPLIT.aspects
        ]
    torch.testing.assert_close(logits_of(model, SPLIT), torch.stack(expected), atol=2e-5, rtol=1e-4)
