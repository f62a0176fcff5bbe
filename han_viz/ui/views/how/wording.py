"""Everything that How it works says. The browser fills in the {fields}."""

from han_viz.i18n import _
from han_viz.model import Model, StoredModel
from han_viz.render.browser import Json


def steps(is_sase: bool) -> list[Json]:
    """The walk through a network, in order. Each step has a short name, a title and its text."""
    found = [
        _overview(is_sase),
        _step(
            "words",
            _("Words"),
            _("The text is cut into words"),
            _(
                "A network can only do arithmetic, so each word is first looked up in a list of "
                "{words} words. Its place in that list is all that the network gets. Words that "
                "are not in the list all share one place."
            ),
        ),
        _step(
            "embeddings",
            _("Vectors"),
            _("Each word becomes a vector"),
            _(
                "That place picks one row from a learnt table: {embedding} numbers, drawn as a "
                "strip of colour. Words that are used alike get similar strips. A word has the "
                "same strip in every text, so it knows nothing of its neighbours yet."
            ),
            _("t is the word's position in the text."),
        ),
        _states(is_sase),
        _scores(is_sase),
        _step(
            "attention",
            _("Attention"),
            _("The softmax turns scores into attention"),
            _(
                "The softmax makes each score positive with exp, and divides by their total, so "
                "that the shares add up to 100%. These shares are the attention. Move the "
                "temperature τ: when it is low one word takes all, and when it is high all words "
                "get the same."
            ),
            _("Σ means “add up”, over the words that share the attention."),
        ),
    ]
    found += _sase_ending() if is_sase else _han_ending()
    return found


def _step(name: str, short: str, title: str, text: str, symbols: str = "") -> Json:
    """`symbols` says what the letters of the step's formula stand for."""
    return {"name": name, "short": short, "title": title, "text": text, "symbols": symbols}


def _overview(is_sase: bool) -> Json:
    if is_sase:
        title = _("SASE looks at a text in several ways at once")
        text = _(
            "The structured self-attentive embedding (Lin et al., 2017) reads the whole text, and "
            "then takes {hops} looks at it, called hops. Each hop blends the words that it finds "
            "important, and the verdict is made from those blends."
        )
    else:
        title = _("HAN reads words, and then sentences")
        text = _(
            "The hierarchical attention network (Yang et al., 2016) blends each sentence's words "
            "into one vector, giving more weight to those that it finds important. Then it blends "
            "the sentences in the same way, and makes its verdict from the result."
        )
    return _step("overview", _("The network"), title, text)


def _states(is_sase: bool) -> Json:
    if is_sase:
        text = _(
            "An LSTM is a reader with a memory: at each word it updates {hidden} numbers, its "
            "state. One reads the text downwards and one upwards, and a second pair reads their "
            "states again. A word's last two states, joined, describe it in its context."
        )
    else:
        text = _(
            "An LSTM is a reader with a memory: at each word it updates {hidden} numbers, its "
            "state. One reads each sentence downwards and one upwards. A word's two states, "
            "joined, describe it in its context, so “good” can differ from “not good”."
        )
    symbols = _("→ reads forwards (down), and ← backwards (up).")
    return _step("states", _("States"), _("Two readers give each word its context"), text, symbols)


def _scores(is_sase: bool) -> Json:
    if is_sase:
        text = _(
            "Each state is reshaped by a learnt layer, whose tanh keeps every number between −1 "
            "and 1. Each hop has a learnt vector of its own for what it is looking for. Multiply "
            "the two, number by number, and add up: the better the match, the higher the score."
        )
    else:
        text = _(
            "Each state is reshaped by a learnt layer, whose tanh keeps every number between −1 "
            "and 1. The network has also learnt a context vector for what an important word looks "
            "like. Multiply the two, number by number, and add up: the better the match, the "
            "higher the score."
        )
    symbols = _("W is a learnt matrix, which turns one vector into another. b is learnt too.")
    return _step("scores", _("Scores"), _("Each word gets a score"), text, symbols)


def _verdict() -> Json:
    return _step(
        "verdict",
        _("Verdict"),
        _("A small classifier gives the verdict"),
        _(
            "Two learnt layers turn the blend into one number for each label; the ReLU between "
            "them sets negative numbers to 0. They are divided by c, which was fitted after "
            "training so that the model is no surer than it should be. One more softmax makes "
            "them probabilities."
        ),
        _("The matrices W and the vectors b are learnt."),
    )


def _favourites(short: str, title: str) -> Json:
    return _step(
        "favourites",
        short,
        title,
        _(
            "The model read {sample} short opinions on films. These words got the most attention "
            "there, and nobody chose them by hand. A state also carries its neighbours, so even "
            "“the” or a full stop can be a good place to look: attention shows where a network "
            "gathers, which is not always why it decides."
        ),
    )


def _han_ending() -> list[Json]:
    return [
        _step(
            "pooled",
            _("Blend"),
            _("The words are blended into a sentence vector"),
            _(
                "Each word's state is multiplied by its attention, and the results are added up. "
                "This weighted sum has {state} numbers, however long the sentence is. The wider a "
                "ribbon, the more of that word is in it."
            ),
            _("Σ adds up over the sentence's words."),
        ),
        _step(
            "sentences",
            _("Sentences"),
            _("The same steps run again, on sentences"),
            _(
                "Now the sentence vectors take the place of the words. Two more LSTMs read them, "
                "each gets a score, and a softmax shares out the attention. Their weighted sum, v, "
                "stands for the whole text."
            ),
            _("i is the sentence's position. W, u and b are learnt."),
        ),
        _verdict(),
        _favourites(_("Favourite words"), _("What the attention likes")),
    ]


def _sase_ending() -> list[Json]:
    return [
        _step(
            "pooled",
            _("Blends"),
            _("Each hop blends the words in its own way"),
            _(
                "Each word's state is multiplied by the hop's attention, and the results are added "
                "up. The {hops} weighted sums are the rows of a matrix, M. Switch a hop off to set "
                "its row to zero, and see whether the verdict needed it."
            ),
            _("Σ adds up over the words. A holds every hop's attention, and H every state."),
        ),
        _verdict(),
        _step(
            "penalty",
            _("The penalty"),
            _("A penalty keeps the hops apart"),
            _(
                "Left alone, the hops may all learn to look at the same words. AAᵀ measures that: "
                "each cell says how much two hops overlap. If every hop took one word of its own, "
                "it would be I, with 1 on the diagonal and 0 elsewhere. The paper adds its "
                "distance from I to what training tries to lower."
            ),
            _("Subtract I, square every cell, and add them up."),
        ),
        _favourites(_("What hops like"), _("What each hop likes")),
    ]


def training_note(model: Model) -> str:
    """What, apart from the labels, shaped this model's attention."""
    if not isinstance(model, StoredModel):
        return ""
    if model.metadata.guided:
        return _(
            "This model was taught where to look, which the paper does not do. Its attention is "
            "not the work of the labels or a penalty alone."
        )
    match model.architecture, model.metadata.training.get("recipe"):
        case "sase", {"overlap": float(overlap)} if overlap > 0:
            return _("Its hops were kept apart by a penalty of ours, which is not the paper's.")
        case "sase", {"penalty": float(penalty)} if penalty > 0:
            return _("Trained with the penalty, at a weight of {weight:g}.", weight=penalty)
        case "sase", {"penalty": float()}:
            return _("Trained without the penalty.")
        case "han", dict():
            return _("Nobody told this model where to look.")
    return ""


def labels() -> Json:
    """The words on the controls, in the diagram and beside the formulas."""
    return {
        "text": _("A short text"),
        "show": _("Follow it"),
        "model": _("Model"),
        "otherModel": _("Another model…"),
        "export": _("Save as HTML"),
        "exportTip": _("One file with this text and these models, which works offline."),
        "examples": _("Examples:"),
        "back": _("Back"),
        "next": _("Next"),
        "again": _("Restart"),
        "progress": _("Step {number} of {count}"),
        "hint": _(
            "Every number here is real. Point at a word to light its path, and walk through the "
            "steps with Next or the arrow keys."
        ),
        "diagram": _("The network, from the words to the verdict"),
        "temperature": _("Temperature"),
        "sharp": _("one word"),
        "even": _("even"),
        "hops": _("Hops"),
        "hop": _("Hop {number}"),
        "hopSwitch": _("Switch hop {number} on or off"),
        "off": _("off"),
        "reset": _("Reset"),
        "was": _("was {number}"),
        "sentence": _("Sentence {number}"),
        "strip": _("A strip is a vector:"),
        "belowZero": _("below 0"),
        "aboveZero": _("above 0"),
        "cut": _("Strips show the first {count} numbers of a longer vector."),
        "forWord": _("For “{word}”"),
        "forWordAndHop": _("For “{word}”, in hop {number}"),
        "forText": _("For this text"),
        "row": _("It is read as “{form}”, which is number {row} in the list."),
        "unknown": _("It is not in the list, so it gets number {row}, like every unknown word."),
        "count": _("{count} numbers"),
        "hasRead": _("has read: {words}"),
        "context": _("what it looks for"),
        "rest": _("the other words"),
        "firstNumber": _("Its first number:"),
        "distance": _("Distance from I"),
        "attentionMatrix": _("A: each hop's attention"),
        "overlapMatrix": _("AAᵀ: their overlap"),
        "identity": _("I: the ideal"),
        "favouritesNote": _(
            "3× is three times the attention that an even share would give. It is the mean for "
            "words that occur at least {count} times, at the usual temperature."
        ),
        "fromStart": _("It goes by position: mostly word {number}, whatever that is."),
        "fromEnd": _("It goes by position: mostly word {number} from the end, whatever that is."),
        "noFavourites": _("No word stands out."),
    }
