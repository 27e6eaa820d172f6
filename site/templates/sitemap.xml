<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  {% for page in pages %}
    <url><loc>{{ address }}{{ page[0] }}</loc>{% if page[1] %}<lastmod>{{ page[1] }}</lastmod>{% endif %}</url>
  {% endfor %}
</urlset>
