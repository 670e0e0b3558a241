from django.urls import include, path

from metaeval.studies.dashboard import changes, imports, overview, preview

study_patterns = [
    path("", overview.study_page, name="study"),
    path("items/", overview.item_list, name="study-items"),
    path("items/add/", imports.upload_file, name="study-add-items"),
    path("raters/", overview.rater_list, name="study-raters"),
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
