<?xml version="1.0" encoding="UTF-8"?>
{% macro constant(name, value) %}<property><name>{{ name }}</name><type>Constant</type><value>{{ value | g }}</value></property>{% endmacro %}
<!-- A medium for the ComponentTransport process, written by nearfield. Units are SI. -->
<!-- parameters.csv has the geometry, the source and the distributions. -->
{% if chained %}
<!-- Decay is in opengeosys_decay.xml, so decay_rate is 0 here. -->
{% endif %}
{% if simulated %}
<!-- From simulated data: not evidence about real materials. -->
{% endif %}
<medium id="0">
    <phases>
        <phase>
            <type>AqueousLiquid</type>
            <components>
{% for each in case.nuclides %}
                <component>
                    <name>{{ each.name | word }}</name>
{% if each.solubility[0] < 1e300 %}
                    <!-- Its element's solubility, which this process does not apply: {{ each.solubility[0] | g }} {{ each.alone.counted_in }}/m3 -->
{% endif %}
                    <properties>
                        <!-- De = {{ each.De[0] | g }} and alpha = {{ each.alpha[0] | g }}, each divided by the porosity -->
                        {{ constant("pore_diffusion", each.De[0] / case.medium_porosity) }}
                        {{ constant("retardation_factor", each.alpha[0] / case.medium_porosity) }}
                        {{ constant("decay_rate", 0 if chained else each.decay[0]) }}
                    </properties>
                </component>
{% endfor %}
            </components>
            <properties>
                <!-- Placeholders: they matter only if water flows. -->
                {{ constant("density", 1000) }}
                {{ constant("viscosity", 0.001) }}
            </properties>
        </phase>
    </phases>
    <properties>
        <!-- The accessible porosity, not the total. Of several, the largest. -->
        {{ constant("porosity", case.medium_porosity) }}
        <!-- Placeholders: they matter only if water flows. -->
        {{ constant("permeability", 1e-20) }}
        {{ constant("longitudinal_dispersivity", 0) }}
        {{ constant("transversal_dispersivity", 0) }}
    </properties>
</medium>
