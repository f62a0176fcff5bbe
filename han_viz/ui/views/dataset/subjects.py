"""The first view of a file: what its texts praise and blame, where and when."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from han_viz.data.findings import Filter, Findings
from han_viz.data.runner import run_notices
from han_viz.data.subject_counts import SubjectCounter
from han_viz.data.subjects import check_sides, theme_notices
from han_viz.data.themes import checked_themes, themes_json
from han_viz.errors import HanVizError
from han_viz.files import decode_file
from han_viz.i18n import _
from han_viz.render.subjects import subject_detail, subject_table, summary_page
from han_viz.render.wording import shorten
from han_viz.ui.components import picture
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.filters import describe
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.dataset.study import FIRST_SUBJECTS, Preferences, Study
from han_viz.ui.widgets import download, literal, refusal, take_file

_MORE_SUBJECTS, _OFFERED_WORDS = 20, 500


def subjects_view(sheet: Sheet, study: Study, findings: Findings, preferences: Preferences) -> None:
    try:
        check_sides(findings.mentions.model)
    except HanVizError as error:
        notes("subjects", [], [str(error)])
        return
    counter = study.kept(
        "counter",
        (findings, study.filter, study.group),
        lambda: SubjectCounter(
            findings.mentions,
            findings.subjects,
            [*findings.slices.values()],
            findings.mask(Filter(search=study.filter.search)),
            study.filter.where,
            findings.slices.get(study.group),
        ),
    )
    if not counter.ranked:
        notes("subjects", [_("These texts have no subject in common.")], [])
        _choose_themes(findings, preferences)
        return
    subject = next((s for s in counter.ranked if s.name == study.subject), counter.ranked[0])
    picture(
        subject_table(counter.overview(study.shown_subjects), subject.name),
        "subjects",
        study.on_count,
    )
    notes("themes", [], theme_notices(findings.subjects))
    with st.container(horizontal=True, vertical_alignment="center", key="subject-tools"):
        _choose_group(study, findings, counter)
        _choose_themes(findings, preferences)
        _choose_length(study, len(counter.ranked))
        st.space("stretch")
        download(
            _("Page to send on"),
            partial(_summary, sheet, counter, describe(study.filter, findings)),
            f"{PurePath(sheet.name).stem}-subjects.html",
            "summary",
        )
    clicked = study.selection if study.selection.subject == subject.name else Filter()
    detail = study.kept(
        "detail",
        (counter, subject.name, clicked),
        lambda: subject_detail(counter.detail(subject, clicked.side, clicked.where)),
    )
    picture(detail, "subject", study.on_count)


def _choose_group(study: Study, findings: Findings, counter: SubjectCounter) -> None:
    if findings.columns:
        titles = {c.key: _("By {column}", column=shorten(c.name, 40)) for c in findings.columns}
        st.selectbox(
            _("Group by"),
            [*titles],
            None,
            format_func=titles.__getitem__,
            placeholder=_("Group by"),
            label_visibility="collapsed",
            width=190,
            **bound("group", counter.group and counter.group.key, partial(setattr, study, "group")),
        )
    if counter.time:
        periods = {"week": _("Week"), "month": _("Month")}
        st.segmented_control(
            _("Period"),
            [*periods],
            required=True,
            format_func=periods.__getitem__,
            label_visibility="collapsed",
            **bound("period", counter.time.period, partial(_set_period, study)),
        )


def _set_period(study: Study, period: str) -> None:
    study.period = "week" if period == "week" else "month"
    study.select(Filter())


def _choose_length(study: Study, count: int) -> None:
    if count > FIRST_SUBJECTS:
        has_more = count > study.shown_subjects
        shown = study.shown_subjects + _MORE_SUBJECTS if has_more else FIRST_SUBJECTS
        st.button(
            _("More subjects") if has_more else _("Fewer subjects"),
            key="more-subjects",
            type="tertiary",
            on_click=partial(setattr, study, "shown_subjects", shown),
        )


def _choose_themes(findings: Findings, preferences: Preferences) -> None:
    themes = preferences.themes
    with st.popover(_("Themes"), key="themes-menu"):
        with st.form("new-theme", clear_on_submit=True, border=False):
            words = st.multiselect(
                _("Words to count together"),
                [each.name for each in findings.subjects if not each.words][:_OFFERED_WORDS],
                placeholder=_("Choose subjects, or type any word"),
                accept_new_options=True,
                key="theme-words",
            )
            name = st.text_input(_("Name of the theme"), max_chars=60, key="theme-name").strip()
            if st.form_submit_button(_("Join them"), key="join-theme") and words:
                name = name or words[0]
                joined = [*dict.fromkeys([*themes.get(name, []), *words])]
                try:
                    preferences.themes = checked_themes(themes | {name: joined})
                except HanVizError as error:
                    refusal(str(error), "theme")
                else:
                    st.rerun()
        for place, (name, words) in enumerate(themes.items()):
            st.button(
                literal(shorten(f"{name}: {', '.join(words)}", 70)),
                icon=":material/close:",
                key=f"theme-{place}",
                type="tertiary",
                on_click=partial(_remove_theme, themes, name),
            )
        if themes:
            download(_("Keep the list"), partial(themes_json, themes), "themes.json", "keep-themes")
        take_file(
            _("Open a list of themes"),
            "themes-file",
            lambda file: _take_themes(preferences, decode_file(file.getvalue(), file.name).text),
        )


def _take_themes(preferences: Preferences, text: str) -> None:
    preferences.themes = checked_themes(preferences.themes | checked_themes(text))


def _summary(sheet: Sheet, counter: SubjectCounter, filters: list[str]) -> str:
    model = counter.mentions.model
    notices = [
        *sheet.content.corpus.notices(),
        *run_notices(model, counter.mentions.language, counter.mentions.unread),
    ]
    notices += [column.notice for column in counter.slices]
    return summary_page(sheet.name, model.name, filters, notices, *counter.summary())


def _remove_theme(themes: dict[str, list[str]], name: str) -> None:
    themes.pop(name, None)
