-- One column for each criterion of cardiovascular.md, in order.
SELECT id,
    inclusion(sex = 'M' AND age >= 45 OR sex = 'F' AND age >= 55),
    -- Coronary heart disease, myocardial infarction, history of it, stroke.
    inclusion(ever(id, [53741008, 22298006, 399211009, 230690007])),
    -- Atorvastatin, simvastatin, and simvastatin misspelt.
    inclusion(ongoing(id, [259255, 312961, 316672])),
    inclusion(lab_required(id, '18262-6', number / 38.67 >= 2.6)),
    inclusion(lab_required(id, '8480-6', number < 130) AND lab_required(id, '8462-4', number < 85)),

    -- A recent "history of" code does not date the infarction.
    exclusion(
        began_since(id, [22298006, 230690007], ago('2 years'))
        OR perhaps(began_since(id, [399211009], ago('2 years')))
    ),
    exclusion(began_since(id, [415070008, 232717009], ago('5 years'))),
    exclusion(ongoing(id, [88805009])),
    -- Warfarin, heparin. Aspirin, clopidogrel and alteplase are not anticoagulants.
    exclusion(ongoing(id, [855332, 314659])),
    -- The code is per 1.73 m2, also in the rows whose unit is a bare mL/min.
    exclusion(lab_forbidden(id, '33914-3', number < 60)),
    -- The latest smoking status, else the diagnosis "Smokes tobacco daily".
    exclusion(coalesce(
        slow(id, '72166-2', answer LIKE 'Current%'), if(ongoing(id, [449868002]), TRUE, NULL)
    )),
    exclusion(ongoing(id, [300916003]))
FROM living;
