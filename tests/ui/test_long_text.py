def test_a_text_too_long_for_occlusion_is_offered_gradients(app, monkeypatch):
    def showing(words):
        return sum(words in each.proto.json for each in page.get("bidi_component"))

    monkeypatch.setattr("han_viz.explain.occlusion.MAX_OCCLUDED_TOKENS", 20)
    page = app.run()
    page.text_area("text").set_value("A fine film, a dull plot. " * 3)
    page.button_group("evidence").set_value("occlusion").run()
    assert "it has 24 tokens, and this model's limit is 20 tokens" in page.info[0].value
    assert (showing("by occlusion"), showing("by gradients")) == (1, 0)
    page.button("gradients-sase").click().run()
    assert not page.info
    assert showing("by gradients") == 2
