"""The stages of a run, in order."""

from picsearch.database.snapshot import read_graph
from picsearch.recompute.by_keyword import by_keyword
from picsearch.recompute.by_look import by_look, read_spaces
from picsearch.recompute.by_tags import by_tags, kept_links
from picsearch.recompute.copies import find_copies
from picsearch.recompute.job import Job
from picsearch.recompute.neighbourhoods import find_neighbourhoods
from picsearch.recompute.statistics import gather_statistics
from picsearch.recompute.vocabulary import store_vocabulary


def run_stages(job: Job) -> None:
    """Read the collection, and leave in the job all that the run stores."""
    with job.stage("reading"):
        graph = read_graph(job.session)
    job.counts |= {"pictures": len(graph.ids), "tags": len(graph.tags), "links": graph.links.nnz}
    links = kept_links(job, graph)
    similarity = by_tags(job, graph, links)
    spaces = read_spaces(job, graph)
    looks = by_look(job, graph, spaces, links, similarity)
    find_neighbourhoods(job, graph, links, similarity, looks)
    gather_statistics(job, similarity, looks)
    by_keyword(job, graph, looks)
    store_vocabulary(job, graph, spaces)
    find_copies(job, graph)
