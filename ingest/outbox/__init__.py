"""Sends comments and moves to the tracker."""
