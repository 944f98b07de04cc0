<?xml version="1.0" encoding="UTF-8"?>
<!-- The decay chains for the medium in opengeosys.xml, written by nearfield. -->
<!-- List the process's concentrations in this order:{% for each in case.nuclides %} {{ each.name | word }}{% endfor %} -->
<!-- A daughter's coefficient is the branching fraction, times the parent's retardation over its own. -->
<chemical_system chemical_solver="SelfContained">
    <!-- Put in the names of your own mesh and linear solver. The mesh needs bulk ids, from identifySubdomains. -->
    <mesh>buffer</mesh>
    <linear_solver>direct</linear_solver>
    <number_of_components>{{ case.nuclides | length }}</number_of_components>
    <chemical_reactions>
{% for each in case.nuclides %}
        <chemical_reaction>
            <!-- The decay of {{ each.name | word }} -->
            <stoichiometric_coefficients>{{ case.stoichiometry(each) | map("g") | join(" ") }}</stoichiometric_coefficients>
            <reaction_type>FirstOrderReaction</reaction_type>
            <first_order_rate_constant>{{ each.decay[0] | g }}</first_order_rate_constant>
        </chemical_reaction>
{% endfor %}
    </chemical_reactions>
</chemical_system>
