import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from generation.errors import GenerationError
from generation.pretrained.loading import load_reader
from generation.pretrained.reader import Reader
from generation.pretrained.steering import Steered
from generation.search import joint_beam_search
from tests.generation.pretrained.tiny import tiny_network, tiny_tokenizer

TEXTS = st.lists(st.lists(st.integers(1, 3), min_size=2, max_size=6).map(tuple), min_size=1)


@pytest.fixture(scope="module", params=["llama", "gpt2", "qwen2"])
def reader(request):
    return Reader(tiny_network(request.param), tiny_tokenizer())


@torch.no_grad()
def plain_log_probs(reader, text):
    return reader.network(torch.tensor([text])).logits[0].log_softmax(1)


@settings(max_examples=15)
@given(kept=TEXTS, forgotten=TEXTS, later=TEXTS)
def test_the_tree_gives_what_each_text_gives_alone(reader, kept, forgotten, later):
    with reader.forgetting():
        reader.next_log_probs(kept)
        with reader.forgetting():
            reader.next_log_probs(forgotten)
        following = reader.next_log_probs(later)
        likelihoods = reader.log_likelihoods([(text[:1], text[1:]) for text in later])
    for text, row, likelihood in zip(later, following, likelihoods, strict=True):
        plain = plain_log_probs(reader, text)
        assert torch.allclose(row, plain[-1], atol=1e-3)
        expected = sum(plain[at, token] for at, token in enumerate(text[1:]))
        assert likelihood == pytest.approx(float(expected), abs=1e-3)


@pytest.mark.parametrize("kind", ["bytes", "pieces"])
def test_pieces_spell_a_word_with_its_space(kind):
    model = Steered(Reader(tiny_network(), tiny_tokenizer(kind)))
    assert model.spell((*model.reader.word("ungnawed"), model.end)) == " ungnawed."


def test_each_token_is_the_best_weighted_one_of_those_allowed(reader):
    model, weights = Steered(reader), (1.0, 0.2, -0.5)
    prefixes = [reader.start(text) for text in ("Grief devoured", "Grief enjoyed", "He devoured")]
    [[first, *_]] = joint_beam_search(model, [list(map(list, prefixes))], [weights], 1, 3)
    rows = torch.stack([plain_log_probs(reader, prefix)[-1] for prefix in prefixes])
    of_verb = rows[0].masked_fill(~model.may_be_first, -torch.inf)
    joint = (torch.tensor(weights) @ rows).masked_fill(of_verb < of_verb.max() - 4, -torch.inf)
    assert first == joint.argmax()


def test_the_tree_may_outgrow_the_models_longest_text():
    reader = Reader(tiny_network("gpt2", n_positions=32), tiny_tokenizer())
    texts = [(first, 7, 8, 9) for first in range(1, 40)]
    last = reader.next_log_probs(texts)[-1]
    assert torch.allclose(last, plain_log_probs(reader, texts[-1])[-1], atol=1e-3)


@pytest.mark.parametrize("kind", ["bloom", "mamba", "gpt_neo"])
def test_a_model_that_cannot_read_a_tree_is_refused(kind):
    more = {"attention_types": [[["global", "local"], 1]]} if kind == "gpt_neo" else {}
    with pytest.raises(GenerationError, match=f"type '{kind}' cannot be used"):
        Reader(tiny_network(kind, **more), tiny_tokenizer())


def test_a_folder_is_loaded_only_with_safetensors_and_without_its_code(tmp_path):
    network = tiny_network("gpt2")
    network.save_pretrained(tmp_path)
    with pytest.raises(GenerationError, match="no tokenizer"):
        load_reader(tmp_path)
    tiny_tokenizer().save_pretrained(tmp_path)
    assert load_reader(tmp_path).network.config.model_type == "gpt2"

    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(GenerationError, match="could not be loaded"):
        load_reader(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save(network.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(GenerationError, match="safetensors"):
        load_reader(tmp_path)

    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = '{"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}'
    (tmp_path / "config.json").write_text(f'{{"model_type": "own", "auto_map": {classes}}}')
    with pytest.raises(GenerationError, match="could not be loaded"):
        load_reader(tmp_path)
    assert not (tmp_path / "ran").exists()
