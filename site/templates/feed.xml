<?xml version="1.0" encoding="utf-8"?>
{% set base = address or "./" %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>{{ site_title }}: releases</title>
  <updated>{{ updated }}</updated>
  <author><name>{{ site_title }}</name></author>
  <link rel="self" href="{{ base }}feed.xml"/>
  <link href="{{ base }}"/>
  {% for item in items %}
    {% set release = item.release %}
    <entry>
      <id>{{ item.id }}</id>
      <title>{{ item.name }} {{ release.version }}{% if release.withdrawal %} ({{ release.withdrawal.how }}){% elif release.needs_consent %} (permissions changed){% endif %}</title>
      <updated>{{ item.updated }}</updated>
      <link href="{{ base }}{{ item.name }}/#v{{ release.version }}"/>
      <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
        <p>{{ item.description }}</p>
        {% if release.withdrawal %}<p>{{ release.withdrawal.how | capitalize }}: {{ release.withdrawal.reason }}</p>{% endif %}
        {% if release.changes %}<ul>{% for change in release.changes %}<li>{{ change.direction | capitalize }}: {{ change.text }}</li>{% endfor %}</ul>{% endif %}
      </div></content>
    </entry>
  {% endfor %}
</feed>
