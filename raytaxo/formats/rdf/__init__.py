"""Taxonomies as RDF: SKOS concepts, or OWL and RDFS classes."""
