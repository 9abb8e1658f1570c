from ..staging.expectations import expect, rows


@rows(
    {
        "A solitary liver metastasis.": "M1b",
        "Liver metastases.": "M1c1",
        "Metastases in both adrenal glands.": "M1c1",
        "Metastases in the left femur and L3 vertebra.": "M1c1",
        "One liver metastasis and one left adrenal metastasis.": "M1c2",
        "Metastatic disease in the liver.": "could:IVA could:IVB",
        "Metastatic pleural nodules and a single liver metastasis.": "M1b",
        "A lytic metastasis in the T4 vertebra.": "T1c M1b",
        "No liver, bone or adrenal metastasis.": "M0 M:shown",
        "No liver metastasis, but a single bone metastasis.": "M1b",
        "Brain metastases are not seen.": "M0",
        "Liver: no metastases. Bones: multiple metastases.": "M1c1",
        "No new liver metastases; the two known liver metastases are stable.": "M1c1",
        "No significant change in the single adrenal metastasis.": "M1b",
        "Liver metastasis has been ruled out.": "M0 !review",
        "A liver metastasis cannot be ruled out.": "M0 could:IVA review",
        "A liver lesion, unlikely to be a metastasis.": "M0",
        "An avid left adrenal adenoma.": "M0",
        "Liver cysts, a haemangioma and a bone island.": "M0 !review",
        "Uptake in a healing rib fracture and in brown fat.": "M0",
        "An enhancing frontal meningioma.": "M0",
        "MRI is advised to look for brain metastases.": "M0",
        "If brain metastases are found, refer for radiosurgery.": "M0",
        "She was told of the risk of brain metastases.": "M0",
        "Her brother had bone metastases.": "M0",
        "Her daughter was told of the bone metastases.": "M1c1",
        "Family history: colon cancer with liver metastases.": "M0",
        "One metastatic left axillary node.": "M1b N0",
        "One metastatic right internal mammary node.": "M1b N0",
        "\nABDOMEN: Multiple metastatic para-aortic nodes.": "M1c1 N0",
        "Malignant right pleural effusion.": "M1a",
        "Small right pleural effusion.": "M0 could:IVA",
        "No pleural effusion.": "M0 !could:IVA",
        "Malignant pericardial effusion.": "M1a",
        "A metastatic nodule in the left lower lobe.": "M1a",
        "A metastatic nodule in the right lower lobe.": "T4 M0",
        "A satellite tumour nodule in the same lobe.": "T3 M0",
        "A calcified granuloma in the left lower lobe.": "T1c M0 !review",
        "A stable 3 mm perifissural nodule in the right lower lobe.": "T1c M0 !review",
        "A 6 mm ground-glass nodule in the left upper lobe.": "T1c M0",
        "Lymphangitic carcinomatosis in both lungs.": "M1a review",
        "肝内多发转移瘤。": "M1c1",
        "肝内多发囊肿。": "M0",
        "左侧肾上腺单发转移。": "M1b",
        "肝、骨多发转移。": "M1c2",
        "肝、骨及肾上腺均未见转移。": "M0",
        "胸4椎体骨质破坏，考虑转移。": "T1c M1b",
        "左肾上腺结节，转移待排。": "M0 could:IVA review",
        "肝内多发转移灶未见明显变化。": "M1c1",
        "其父因肺癌脑转移去世。": "M0",
        "建议头颅MRI除外脑转移。": "M0",
        "右侧恶性胸腔积液。": "M1a",
        "右侧少量胸腔积液。": "M0 could:IVA",
        "双肺多发转移结节。": "M1a",
    }
)
def test_distant_spread(text, expected):
    expect(expected, f"CT chest and abdomen. 2.4 cm right upper lobe carcinoma. {text}", edition=9)


@rows(
    {
        "INDICATION: Rule out brain metastases.": "M0",
        "INDICATION: ?liver metastases": "M0",
        "HISTORY: Breast cancer in 2005, treated by mastectomy.": "T1c M0 other",
        "临床诊断：肺癌骨转移？": "M0",
    }
)
def test_a_request_is_not_a_finding(text, expected):
    expect(expected, f"CT chest and abdomen\n{text}\nFINDINGS: 2.4 cm right upper lobe carcinoma.")
