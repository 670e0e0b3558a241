from metaeval.studies.api.studies import StudyViewSet

__all__ = ["StudyViewSet"]
