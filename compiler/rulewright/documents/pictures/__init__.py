"""SVG: charts, and the measuring and writing of text that they share with flowcharts."""
