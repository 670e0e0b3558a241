from django.urls import include, path

from metaeval.studies.dashboard import (
    changes,
    imports,
    overview,
    preview,
    quality,
    raters,
    recruitment,
)

study_patterns = [
    path("", overview.study_page, name="study"),
    path("items/", overview.item_list, name="study-items"),
    path("items/add/", imports.upload_file, name="study-add-items"),
    path("raters/", raters.rater_list, name="study-raters"),
    path("raters/assess/", raters.assess, name="study-assess"),
    path("raters/<int:rater_id>/", raters.rater_page, name="study-rater"),
    path("raters/<int:rater_id>/decide/", raters.decide, name="study-decide"),
    path("pay/", raters.pay_page, name="study-pay"),
    path("pay/bonuses-paid/", raters.bonuses_paid, name="study-bonuses-paid"),
    path("pay/mturk/", recruitment.import_mturk_results, name="study-mturk-results"),
    path("recruitment/", recruitment.recruitment_page, name="study-recruitment"),
    path("recruitment/invite/", recruitment.invite, name="study-invite"),
    path("recruitment/prolific/<slug:action>/", recruitment.prolific, name="study-prolific"),
    path("quality/", quality.quality_page, name="study-quality"),
    path("quality/items/", quality.set_controls, name="study-controls"),
    path("export/<slug:table>/", overview.export, name="study-export"),
    path("wording/", changes.wording_page, name="study-wording"),
    path("settings/", changes.settings_page, name="study-settings"),
    path("state/", changes.set_state, name="study-state"),
    path("delete/", changes.delete, name="study-delete"),
    path("preview/", preview.preview, name="study-preview"),
]

urlpatterns = [
    path("", overview.study_list, name="studies"),
    path("studies/new/", imports.upload_file, name="study-new"),
    path("studies/<int:study_id>/", include(study_patterns)),
    path("uploads/<int:upload_id>/", imports.match_columns, name="upload-match"),
    path("batches/<int:batch_id>/form/", changes.set_form, name="batch-form"),
]
