"""The code bases whose checkpoints need no example: a row each, with the commit that we read."""

from han_viz.i18n import N_
from han_viz.importing.family import Family
from han_viz.models.assembled.layout import Choices, Padding

_SPACY = N_("spaCy, in lower case")

UNKNOWN = Family(title="", names={})

# Hazoom/bert-han, 5c97568. It is a transformer, so `bert.py` reads its weights.
REFERENCE_BERT = Family(
    title=N_("the reference HAN with BERT (Hazoom/bert-han)"),
    names={},
    maths=N_(
        "[CLS] and [SEP] take attention too. Its own code drops a sentence of over 64 pieces, "
        "and may give a sentence another's mask; here each is read, with its own."
    ),
    tokenizer=N_("its BERT's word pieces, in spaCy's sentences"),
    max_sentences=10,
    unknown="first",
)

FAMILIES = (
    Family(  # Hazoom/bert-han, 5c97568
        title=N_("the reference HAN (Hazoom/bert-han)"),
        names={
            "word_attention.embedding": "embedding",
            "word_attention.encoder": "words.encoder",
            "word_attention.word_weight": "words.projection",
            "word_attention.context_weight": "words.context",
            "sentence_attention.encoder": "sentences.encoder",
            "sentence_attention.sentence_weight": "sentences.projection",
            "sentence_attention.sentence_context_weight": "sentences.context",
            "mlp.0": "head.0",
            "mlp.3": "head.1",
        },
        maths=N_("Padding is masked, and the head is linear, ReLU, linear."),
        tokenizer=_SPACY,
        max_sentences=20,
        max_words=64,
        unknown="first",  # <UNK> is 0, and so is padding: never mask by id
    ),
    Family(
        title=N_("the reference SASE"),
        names={
            "embedder.embedding": "embedding",
            "embedder.lstm": "words.encoder",
            "attention.att_score.0": "words.projection",
            "attention.att_score.2": "words.context",
            "fc.0": "head.0",
            "fc.2": "head.1",
        },
        maths=N_("The text is read alone and unpadded, and the head is linear, ReLU, linear."),
    ),
    Family(  # sgrvinod/a-PyTorch-Tutorial-to-Text-Classification, ec11e23
        title=N_("sgrvinod's HAN"),
        names={
            "sentence_attention.word_attention.embeddings": "embedding",
            "sentence_attention.word_attention.word_rnn": "words.encoder",
            "sentence_attention.word_attention.word_attention": "words.projection",
            "sentence_attention.word_attention.word_context_vector": "words.context",
            "sentence_attention.sentence_rnn": "sentences.encoder",
            "sentence_attention.sentence_attention": "sentences.projection",
            "sentence_attention.sentence_context_vector": "sentences.context",
            "fc": "head.0",
        },
        maths=N_("As in the paper: padding is masked, and the head is one linear layer."),
        tokenizer=N_("NLTK's Punkt and Treebank, in lower case"),
        max_sentences=15,
        max_words=20,
        unknown="last",
    ),
    Family(  # ExplorerFreda/Structured-Self-Attentive-Sentence-Embedding, 8e0ace5
        title=N_("ExplorerFreda's SASE"),
        names={
            "encoder.bilstm.encoder": "embedding",
            "encoder.bilstm.bilstm": "words.encoder",
            "encoder.ws1": "words.projection",
            "encoder.ws2": "words.context",
            "fc": "head.0",
            "pred": "head.1",
        },
        without_bias=("words.projection",),
        maths=N_("The text is read alone and unpadded, and the head is linear, tanh, linear."),
        choices=Choices(head="tanh"),
        tokenizer=_SPACY,
        max_words=500,
    ),
    Family(  # uvipen/Hierarchical-attention-networks-pytorch, b1ea9e0
        title=N_("uvipen's HAN"),
        names={
            "word_att_net.lookup": "embedding",
            "word_att_net.gru": "words.encoder",
            "word_att_net.word_weight": "words.projection.weight",
            "word_att_net.word_bias": "words.projection.bias",
            "word_att_net.context_weight": "words.context.weight",
            "sent_att_net.gru": "sentences.encoder",
            "sent_att_net.sent_weight": "sentences.projection.weight",
            "sent_att_net.sent_bias": "sentences.projection.bias",
            "sent_att_net.context_weight": "sentences.context.weight",
            "sent_att_net.fc": "head.0",
        },
        transposed=("words.projection", "sentences.projection"),
        maths=N_(
            "Every text is padded to the two lengths, and the padding takes attention. Each "
            "sentence starts from the state that ended the last. A second tanh keeps any weight "
            "within 7.4 times any other, so its pictures are flat."
        ),
        choices=Choices(mask="none", state="carried", scores="tanh"),
        padding=Padding(to_max_words=True, to_max_sentences=True),
        tokenizer=N_("NLTK, in lower case"),
        max_sentences=30,
        max_words=35,
        unknown="first",
        reads_glove=True,
    ),
    Family(  # castorini/hedwig, 277814c
        title=N_("hedwig's HAN"),
        names={
            "word_attention_rnn.embed": "embedding",
            "word_attention_rnn.GRU": "words.encoder",
            "word_attention_rnn.linear": "words.projection",
            "word_attention_rnn.word_context_weights": "words.context.weight",
            "sentence_attention_rnn.sentence_gru": "sentences.encoder",
            "sentence_attention_rnn.sentence_linear": "sentences.projection",
            "sentence_attention_rnn.sentence_context_weights": "sentences.context.weight",
            "sentence_attention_rnn.fc": "head.0",
        },
        choices=Choices(mask="none"),
        padding=Padding(id=1),
    ),
    Family(  # EdGENetworks/attention-networks-for-classification, 48a50e2, as word and sent
        title=N_("EdGENetworks' HAN"),
        names={
            "word.lookup": "embedding",
            "word.word_gru": "words.encoder",
            "word.weight_W_word": "words.projection.weight",
            "word.bias_word": "words.projection.bias",
            "word.weight_proj_word": "words.context.weight",
            "sent.sent_gru": "sentences.encoder",
            "sent.weight_W_sent": "sentences.projection.weight",
            "sent.bias_sent": "sentences.projection.bias",
            "sent.weight_proj_sent": "sentences.context.weight",
            "sent.final_linear": "head.0",
        },
        transposed=("words.projection", "sentences.projection"),
        choices=Choices(mask="none", state="carried"),
    ),
    Family(  # jaehunjung1/Hierarchical-Attention-Network, a8d5887
        title=N_("jaehunjung1's HAN"),
        names={
            "sent_attention.word_attention.embeddings": "embedding",
            "sent_attention.word_attention.gru": "words.encoder",
            "sent_attention.word_attention.layer_norm": "words.norm",
            "sent_attention.word_attention.attention": "words.projection",
            "sent_attention.word_attention.context_vector": "words.context",
            "sent_attention.gru": "sentences.encoder",
            "sent_attention.layer_norm": "sentences.norm",
            "sent_attention.sent_attention": "sentences.projection",
            "sent_attention.sentence_context_vector": "sentences.context",
            "fc": "head.0",
        },
        optional=("words.norm", "sentences.norm"),
    ),
    Family(  # seopbo/nlp_classification, 21ea6e3
        title=N_("aisolab's SASE"),
        names={
            "_embedding._ops": "embedding",
            "_bilstm._ops": "words.encoder",
            "_attention._ws1": "words.projection",
            "_attention._ws2": "words.context",
            "_fc1": "head.0",
            "_fc2": "head.1",
        },
        without_bias=("words.projection",),
        tokenizer="MeCab",
    ),
    Family(  # kaushalshetty/Structured-Self-Attention, 84ed64f
        title=N_("kaushalshetty's SASE"),
        names={
            "embeddings": "embedding",
            "lstm": "words.encoder",
            "linear_first": "words.projection",
            "linear_second": "words.context",
            "linear_final": "head.0",
        },
        maths=N_(
            "Its own code keeps the LSTM's state from one call to the next, and its data starts "
            "each text with <START>. Here each text is read alone, as it is."
        ),
        joins_hops=False,
        choices=Choices(mask="none", hops="mean"),
        padding=Padding(side="left", to_max_words=True, keeps_end=True),
        max_words=200,
    ),
    Family(  # prakashpandey9/Text-Classification-Pytorch, 8649eec
        title=N_("prakashpandey9's SASE"),
        names={
            "word_embeddings.weight": "embedding.weight",
            "bilstm": "words.encoder",
            "W_s1": "words.projection",
            "W_s2": "words.context",
            "fc_layer": "head.0",
            "label": "head.1",
        },
        unused=("word_embeddings.weights",),
        choices=Choices(mask="none", head="none"),
        padding=Padding(id=1, to_max_words=True),
        max_words=200,
    ),
    Family(  # 649453932/Chinese-Text-Classification-Pytorch, 6cb2681
        title=N_("649453932's TextRNN_Att"),
        names={
            "embedding": "embedding",
            "lstm": "words.encoder",
            "w": "words.context.weight",
            "fc1": "head.0",
            "fc": "head.1",
        },
        choices=Choices(mask="none", pooled="relu", head="none"),
        padding=Padding(to_max_words=True),
        max_words=32,
    ),
    Family(  # graykode/nlp-tutorial, d05e31e
        title=N_("graykode's Bi-LSTM with attention"),
        names={"embedding": "embedding", "lstm": "words.encoder", "out": "head.0"},
        is_generic=True,
        choices=Choices(activation="none", query="final"),
    ),
)
