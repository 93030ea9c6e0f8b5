"""Small corpora for the tests."""

from itertools import product

REVIEWS = [
    f"The {thing} was {verdict}, {remark}."
    for thing, verdict, remark in product(
        ["film", "plot", "café", "cast"], ["good", "dull", "odd"], ["I think", "sadly", 'a "gem"', "so; so"]
    )
]

AWKWARD = {
    "fewer-than-a-batch": REVIEWS[:30],
    "one-word": [f"word{number % 25}" for number in range(50)],
    "two-words": [f"{first} {second}" for first, second in product("abcdef", "uvwxyz")],
    "arabic": [
        " ".join(words)
        for words in product(
            ["الولد", "الرجل", "المعلم", "الطبيب"], ["يقرأ", "يكتب", "يحمل"], ["كتابا", "درسا", "خطابا"]
        )
    ],
    "chinese": [
        "".join(words)
        for words in product("我你他她", ["喜欢", "想吃", "买了"], ["苹果。", "米饭。", "面条。"])
    ],
    "markers": [f"<unk> {line} <pad> and <end>" for line in REVIEWS],
}


def as_text(lines):
    return "".join(f"{line}\n" for line in lines)


def texts(dataset, sentences):
    return [dataset.vocabulary.separator.join(dataset.lexicon[token] for token in row) for row in sentences]


def all_texts(dataset):
    return [
        text for split in (dataset.train, dataset.validation, dataset.test) for text in texts(dataset, split)
    ]
